import java.io.*;
import org.apache.hadoop.io.Writable;

/** The value (doc, tf). A Writable can turn itself into bytes, and back. */
public class Posting implements Writable {
    int doc, tf;

    public Posting() {}

    Posting(int doc, int tf) {
        this.doc = doc;
        this.tf = tf;
    }

    public void write(DataOutput out) throws IOException {
        out.writeInt(doc);
        out.writeInt(tf);
    }

    public void readFields(DataInput in) throws IOException {
        doc = in.readInt();
        tf = in.readInt();
    }

    public String toString() {
        return doc + "-" + tf;
    }
}
