import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.*;

/** The baseline with a deliberate bug: it keeps Hadoop's value object, and not a copy. */
public class NoCopy {
    public static class Reduce extends Reducer<Text, Posting, Text, Posting> {
        protected void reduce(Text term, Iterable<Posting> postings, Context context)
                throws IOException, InterruptedException {
            var list = new ArrayList<Posting>();
            for (Posting posting : postings) list.add(posting);
            list.sort(Comparator.comparingInt(posting -> posting.doc));
            for (Posting posting : list) context.write(term, posting);
        }
    }

    public static void main(String[] args) throws Exception {
        Job job = Indexer.newJob(args);
        job.setMapperClass(Baseline.Map.class);
        job.setReducerClass(Reduce.class);
        Indexer.run(job);
    }
}
