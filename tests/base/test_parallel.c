/* Parallel loops: who runs what, the order of turns, and how a failure ends them. */
#include "base/parallel.h"
#include "support/test.h"
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 7, ITEMS = 500, FAILING_ITEM = 100 };

struct log {
    atomic_uint starts[ITEMS];
    atomic_uint started_count;
    atomic_bool worker_is_busy[THREADS];
    size_t turns[ITEMS], turn_count; /* Guarded by the turns alone. */
};

static enum upend_status run_loop(struct crew crew, size_t count, task_fn *run, struct log *log,
                                  struct upend_error *err)
{
    *log = (struct log){0};
    return parallel_for(&crew, count, run, log, err);
}

static enum upend_status note_start(struct task *task)
{
    struct log *log = task->context;
    if (task->worker >= THREADS || atomic_exchange(&log->worker_is_busy[task->worker], true))
        return FAIL(task->err, UPEND_ERR_USAGE, "worker %u is out of range or in use", task->worker);
    log->starts[task->item]++;
    log->started_count++;
    sched_yield();
    log->worker_is_busy[task->worker] = false;
    return UPEND_OK;
}

static enum upend_status take_turn(struct task *task)
{
    struct log *log = task->context;
    TRY(note_start(task));
    TRY(task_await_turn(task));
    TRY(task_await_turn(task));
    log->turns[log->turn_count++] = task->item;
    task_end_turn(task);
    return UPEND_OK;
}

/* Fails in its turn, once all other threads hold later items. */
static enum upend_status fail_one_turn(struct task *task)
{
    const struct log *log = task->context;
    if (task->item != FAILING_ITEM)
        return take_turn(task);
    TRY(note_start(task));
    TRY(task_await_turn(task));
    while (log->started_count < FAILING_ITEM + THREADS)
        sched_yield();
    return FAIL(task->err, UPEND_ERR_IO, "the first failure");
}

static void each_item_runs_once_on_a_worker_of_its_own(void **state)
{
    (void)state;
    struct log log;
    struct upend_error err;
    for (size_t count = 0; count <= ITEMS; count += count <= THREADS ? 1 : 123) {
        assert_ok(run_loop((struct crew){.threads = THREADS}, count, note_start, &log, &err));
        for (size_t i = 0; i < ITEMS; i++)
            assert_int_equal(log.starts[i], i < count);
    }
}

static void turns_come_in_item_order(void **state)
{
    (void)state;
    struct log log;
    struct upend_error err;
    assert_ok(run_loop((struct crew){.threads = THREADS}, ITEMS, take_turn, &log, &err));
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(log.turns[i], i);
}

static void the_first_failure_is_returned_and_wakes_those_that_wait(void **state)
{
    (void)state;
    struct log log;
    struct upend_error err;
    assert_int_equal(run_loop((struct crew){.threads = THREADS}, ITEMS, fail_one_turn, &log, &err),
                     UPEND_ERR_IO);
    assert_string_equal(err.message, "the first failure");
    assert_int_equal(log.turn_count, FAILING_ITEM);
    assert_int_equal(log.started_count, FAILING_ITEM + THREADS);
}

static bool enough_have_started(void *context)
{
    return ((const struct log *)context)->started_count >= FAILING_ITEM;
}

static void no_item_starts_after_a_cancellation(void **state)
{
    (void)state;
    struct log log;
    struct upend_error err;
    const struct crew crew = {.threads = THREADS, .cancelled = enough_have_started, .context = &log};
    assert_int_equal(run_loop(crew, ITEMS, note_start, &log, &err), UPEND_ERR_CANCELLED);
    assert_in_range(log.started_count, FAILING_ITEM, FAILING_ITEM + THREADS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_runs_once_on_a_worker_of_its_own),
        cmocka_unit_test(turns_come_in_item_order),
        cmocka_unit_test(the_first_failure_is_returned_and_wakes_those_that_wait),
        cmocka_unit_test(no_item_starts_after_a_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
