import java.io.IOException;
import java.nio.LongBuffer;
import java.util.*;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.*;

/** The baseline, with each posting held in one 8-byte long and not in an object. */
public class PackedBaseline {
    public static class Reduce extends Reducer<Text, Posting, Text, Posting> {
        protected void reduce(Text term, Iterable<Posting> postings, Context context)
                throws IOException, InterruptedException {
            // One growing array would need room for two copies, so we merge small sorted ones.
            var batches = new PriorityQueue<LongBuffer>(
                    Comparator.comparingLong(batch -> batch.get(batch.position())));
            for (var unread = postings.iterator(); unread.hasNext(); ) {
                var batch = LongBuffer.allocate(512);
                while (batch.hasRemaining() && unread.hasNext()) {
                    Posting posting = unread.next();
                    batch.put((long) posting.doc << 32 | posting.tf);
                }
                Arrays.sort(batch.array(), 0, batch.position());
                batches.add(batch.flip());
            }
            while (!batches.isEmpty()) {
                LongBuffer batch = batches.poll();
                long packed = batch.get();
                context.write(term, new Posting((int) (packed >> 32), (int) packed));
                if (batch.hasRemaining()) batches.add(batch);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Job job = Indexer.newJob(args);
        job.setMapperClass(Baseline.Map.class);
        job.setReducerClass(Reduce.class);
        Indexer.run(job);
    }
}
