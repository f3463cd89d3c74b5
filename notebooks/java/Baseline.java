import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.*;

/** term -> (doc, tf). The reducer sorts each term's postings in memory. */
public class Baseline {
    public static class Map extends Mapper<Text, Text, Text, Posting> {
        protected void map(Text id, Text text, Context context)
                throws IOException, InterruptedException {
            int doc = Integer.parseInt(id.toString());
            for (var count : Indexer.countTerms(text).entrySet()) {
                context.write(new Text(count.getKey()), new Posting(doc, count.getValue()));
            }
        }
    }

    public static class Reduce extends Reducer<Text, Posting, Text, Posting> {
        protected void reduce(Text term, Iterable<Posting> postings, Context context)
                throws IOException, InterruptedException {
            var list = new ArrayList<Posting>();
            for (Posting posting : postings) list.add(new Posting(posting.doc, posting.tf));
            list.sort(Comparator.comparingInt(posting -> posting.doc));
            for (Posting posting : list) context.write(term, posting);
        }
    }

    public static void main(String[] args) throws Exception {
        Job job = Indexer.newJob(args);
        job.setMapperClass(Map.class);
        job.setReducerClass(Reduce.class);
        Indexer.run(job);
    }
}
