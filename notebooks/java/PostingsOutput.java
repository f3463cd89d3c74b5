import java.io.*;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Takes one posting at a time and writes a line for each term, so no job has to build a line. */
public class PostingsOutput extends FileOutputFormat<Text, Posting> {
    public RecordWriter<Text, Posting> getRecordWriter(TaskAttemptContext task) throws IOException {
        Path part = getDefaultWorkFile(task, "");
        OutputStream file = part.getFileSystem(task.getConfiguration()).create(part, false);
        Writer out = new BufferedWriter(new OutputStreamWriter(file, StandardCharsets.UTF_8));

        return new RecordWriter<>() {
            Text previous;

            public void write(Text term, Posting posting) throws IOException {
                if (term.equals(previous)) {
                    out.write(" " + posting);
                } else {
                    out.write((previous == null ? "" : "\n") + term + "\t" + posting);
                    previous = new Text(term);  // a copy, since Hadoop overwrites the key
                }
            }

            public void close(TaskAttemptContext task) throws IOException {
                if (previous != null) out.write("\n");
                out.close();
            }
        };
    }
}
