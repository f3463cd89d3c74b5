import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;

/** (term, doc) -> tf. The shuffle sorts the postings, and the reducer holds none. */
public class ValueToKey {
    public static class Map extends Mapper<Text, Text, TermDoc, IntWritable> {
        protected void map(Text id, Text text, Context context)
                throws IOException, InterruptedException {
            int doc = Integer.parseInt(id.toString());
            for (var count : Indexer.countTerms(text).entrySet()) {
                context.write(new TermDoc(count.getKey(), doc), new IntWritable(count.getValue()));
            }
        }
    }

    public static class PartitionByTerm extends Partitioner<TermDoc, IntWritable> {
        public int getPartition(TermDoc key, IntWritable tf, int reducers) {
            return (key.term.hashCode() & 0x7FFFFFFF) % reducers;
        }
    }

    public static class GroupByTerm extends WritableComparator {
        public GroupByTerm() { super(TermDoc.class, true); }

        public int compare(WritableComparable a, WritableComparable b) {
            return ((TermDoc) a).term.compareTo(((TermDoc) b).term);
        }
    }

    public static class Reduce extends Reducer<TermDoc, IntWritable, Text, Posting> {
        protected void reduce(TermDoc key, Iterable<IntWritable> tfs, Context context)
                throws IOException, InterruptedException {
            for (IntWritable tf : tfs) context.write(key.term, new Posting(key.doc, tf.get()));
        }
    }

    public static void main(String[] args) throws Exception {
        Job job = Indexer.newJob(args);
        job.setMapperClass(Map.class);
        job.setMapOutputKeyClass(TermDoc.class);
        job.setMapOutputValueClass(IntWritable.class);
        job.setPartitionerClass(PartitionByTerm.class);
        job.setGroupingComparatorClass(GroupByTerm.class);
        job.setReducerClass(Reduce.class);
        Indexer.run(job);
    }
}
