import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.logging.LogManager;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.store.FSDirectory;

/**
 * Lucene's side of the search race; suite_search.py describes the queries and the report.
 *
 * <p>Usage: merge INDEX | INDEX QUERIES THREADS SECONDS
 */
public final class LuceneSearch {
  /** Each workload first runs this many times as long untimed, for the compiler. */
  private static final int WARM_UP = 3;

  private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

  private record Rate(double perSecond, long hits) {}

  private static Query parse(String shape, String text) {
    String[] words = text.split(" ");
    if (shape.equals("phrase")) return new PhraseQuery("contents", words);
    BooleanQuery.Builder query = new BooleanQuery.Builder();
    for (String word : words)
      query.add(
          new TermQuery(new Term("contents", word)), shape.equals("all") ? Occur.MUST : Occur.SHOULD);
    return query.build();
  }

  private static Rate measure(
      IndexSearcher searcher, List<Query> queries, int k, int first, double seconds)
      throws IOException {
    long start = CLOCK.getCurrentThreadCpuTime();
    long asked = 0;
    long hits = 0;
    for (; CLOCK.getCurrentThreadCpuTime() - start < seconds * 1e9; asked += queries.size()) {
      hits = 0;
      for (int i = 0; i < queries.size(); i++) {
        // By default Lucene counts 1,000 matches before it prunes. Here it prunes from the k-th.
        TopScoreDocCollectorManager top = new TopScoreDocCollectorManager(k, k);
        hits += searcher.search(queries.get((first + i) % queries.size()), top).scoreDocs.length;
      }
    }
    return new Rate(asked * 1e9 / (CLOCK.getCurrentThreadCpuTime() - start), hits);
  }

  private static Rate race(IndexSearcher searcher, String line, int threads, double seconds)
      throws Exception {
    String[] fields = line.split("\t");
    int k = Integer.parseInt(fields[2]);
    List<Query> queries = Arrays.stream(fields).skip(3).map(text -> parse(fields[1], text)).toList();
    List<Callable<Rate>> jobs = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int first = i * queries.size() / threads;
      jobs.add(
          () -> {
            measure(searcher, queries, k, first, WARM_UP * seconds);
            return measure(searcher, queries, k, first, seconds);
          });
    }
    try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
      List<Future<Rate>> rates = pool.invokeAll(jobs);
      double total = 0;
      for (Future<Rate> rate : rates) total += rate.get().perSecond;
      return new Rate(total, rates.get(0).get().hits);
    }
  }

  public static void main(String[] args) throws Exception {
    LogManager.getLogManager().reset();
    if (args[0].equals("merge")) {
      IndexWriterConfig config = new IndexWriterConfig();
      config.getMergePolicy().setNoCFSRatio(0);
      try (IndexWriter writer = new IndexWriter(FSDirectory.open(Path.of(args[1])), config)) {
        writer.forceMerge(1);
      }
      return;
    }
    try (DirectoryReader reader = DirectoryReader.open(FSDirectory.open(Path.of(args[0])))) {
      IndexSearcher searcher = new IndexSearcher(reader);
      searcher.setQueryCache(null);
      searcher.setSimilarity(new BM25Similarity(0.9f, 0.4f));
      List<String> rates = new ArrayList<>();
      long hits = 0;
      for (String line : Files.readAllLines(Path.of(args[1]))) {
        Rate rate = race(searcher, line, Integer.parseInt(args[2]), Double.parseDouble(args[3]));
        rates.add("\"" + line.split("\t")[0] + "\": " + Math.round(rate.perSecond));
        hits += rate.hits;
      }
      System.out.println(
          "{\"queries_per_second\": {" + String.join(", ", rates) + "}, \"hits\": " + hits + "}");
    }
  }
}
