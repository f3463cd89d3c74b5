import java.io.*;
import org.apache.hadoop.io.*;

/** The composite key (term, doc). */
public class TermDoc implements WritableComparable<TermDoc> {
    final Text term = new Text();
    int doc;

    public TermDoc() {}

    TermDoc(String term, int doc) {
        this.term.set(term);
        this.doc = doc;
    }

    public int compareTo(TermDoc other) {
        int byTerm = term.compareTo(other.term);
        return byTerm != 0 ? byTerm : Integer.compare(doc, other.doc);
    }

    public void write(DataOutput out) throws IOException {
        term.write(out);
        out.writeInt(doc);
    }

    public void readFields(DataInput in) throws IOException {
        term.readFields(in);
        doc = in.readInt();
    }
}
