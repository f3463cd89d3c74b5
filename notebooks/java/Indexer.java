import java.util.*;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** What the jobs share. An input line is a document: an id of its own, a tab, and the text. */
public class Indexer {
    static final Pattern BETWEEN_TERMS = Pattern.compile("[^\\p{L}\\p{N}]+");

    /** On ASCII text, these are the terms of the course's `words`. */
    static Map<String, Integer> countTerms(Text text) {
        var counts = new HashMap<String, Integer>();
        for (String term : BETWEEN_TERMS.split(text.toString().toLowerCase(Locale.ROOT))) {
            if (!term.isEmpty()) counts.merge(term, 1, Integer::sum);
        }
        return counts;
    }

    static Job newJob(String[] args) throws Exception {
        var options = new GenericOptionsParser(new Configuration(), args);
        String[] paths = options.getRemainingArgs();
        if (paths.length != 2) {
            throw new IllegalArgumentException("give [-D name=value]... INPUT OUTPUT");
        }
        Job job = Job.getInstance(options.getConfiguration(), "inverted index");
        job.setJarByClass(Indexer.class);
        job.setInputFormatClass(KeyValueTextInputFormat.class);
        job.setOutputFormatClass(PostingsOutput.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Posting.class);
        FileInputFormat.addInputPath(job, new Path(paths[0]));
        FileOutputFormat.setOutputPath(job, new Path(paths[1]));
        return job;
    }

    static void run(Job job) throws Exception {
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
