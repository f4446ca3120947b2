import java.io.File;
import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/**
 * The two chained jobs that build an inverted index in the arrow style, in Hadoop's local mode.
 *
 * <p>Usage: INPUT COUNTS POSTINGS THREADS
 */
public final class HadoopInvert {
  /** A line of a file becomes ("word--file", 1) for each word. */
  public static final class WordMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
    private static final LongWritable ONE = new LongWritable(1);
    private final Text key = new Text();
    private String suffix;

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      if (offset.get() == 0) {
        suffix = "--" + new Path(context.getConfiguration().get(Job.MAP_INPUT_FILE)).getName();
      }
      StringTokenizer words = new StringTokenizer(line.toString(), " \t\n\013\f\r");
      while (words.hasMoreTokens()) {
        key.set(words.nextToken() + suffix);
        context.write(key, ONE);
      }
    }
  }

  /** "word--file TAB n" becomes ("word", "file-->n"). No file's name may hold "--". */
  public static final class CountMapper extends Mapper<LongWritable, Text, Text, Text> {
    private final Text word = new Text();
    private final Text posting = new Text();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String text = line.toString();
      int dashes = text.lastIndexOf("--");
      word.set(text.substring(0, dashes));
      posting.set(text.substring(dashes + 2).replace("\t", "-->"));
      context.write(word, posting);
    }
  }

  /** Writes a word's postings on one line, with a tab after each. */
  public static final class PostingsReducer extends Reducer<Text, Text, Text, Text> {
    private static final byte[] TAB = {'\t'};
    private final Text joined = new Text();

    @Override
    protected void reduce(Text word, Iterable<Text> postings, Context context)
        throws IOException, InterruptedException {
      joined.clear();
      for (Text posting : postings) {
        joined.append(posting.getBytes(), 0, posting.getLength());
        joined.append(TAB, 0, 1);
      }
      context.write(word, joined);
    }
  }

  private static Job job(String input, String output, int threads) throws IOException {
    Configuration settings = new Configuration();
    settings.setInt("mapreduce.local.map.tasks.maximum", threads);
    settings.setInt("mapreduce.local.reduce.tasks.maximum", threads);
    // By default the client looks every five seconds whether the job has ended.
    settings.setInt("mapreduce.client.completion.pollinterval", 20);
    settings.set("hadoop.tmp.dir", new File("hadoop-tmp").getAbsolutePath());
    Job job = Job.getInstance(settings);
    job.setNumReduceTasks(threads);
    job.setOutputKeyClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(input));
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  public static void main(String[] args) throws Exception {
    int threads = Integer.parseInt(args[3]);
    Job count = job(args[0], args[1], threads);
    // By default each small file costs a task. No file may exceed a split, for the mapper's sake.
    count.setInputFormatClass(CombineTextInputFormat.class);
    FileInputFormat.setMaxInputSplitSize(count, 4 << 20);
    count.setMapperClass(WordMapper.class);
    count.setCombinerClass(LongSumReducer.class);
    count.setReducerClass(LongSumReducer.class);
    count.setOutputValueClass(LongWritable.class);

    Job invert = job(args[1], args[2], threads);
    invert.setMapperClass(CountMapper.class);
    invert.setReducerClass(PostingsReducer.class);
    invert.setOutputValueClass(Text.class);

    System.exit(count.waitForCompletion(false) && invert.waitForCompletion(false) ? 0 : 1);
  }
}
