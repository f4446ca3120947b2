/* The commands, each given its parsed options. */
#ifndef UPEND_CLI_COMMANDS_H
#define UPEND_CLI_COMMANDS_H
#include "options.h"

typedef enum upend_status job_fn(const struct options *options, struct upend_report *report,
                                 struct upend_error *err);

/* jobs.c */
enum exit_status run_index_job(struct options *options, job_fn *job);
enum exit_status run_build(struct options *options);
enum exit_status run_count(struct options *options);
enum exit_status run_invert(struct options *options);
enum exit_status run_group(struct options *options);
enum exit_status run_dump(struct options *options);
enum exit_status run_export(struct options *options);
enum exit_status run_import(struct options *options);
enum exit_status run_add(struct options *options);
enum exit_status run_merge(struct options *options);

/* delete.c */
enum exit_status run_delete(struct options *options);

/* search.c */
enum exit_status run_search(struct options *options);

/* What run_query does with the index that the first argument names. */
typedef enum upend_status query_fn(const struct upend_index *index, const struct options *options,
                                   struct upend_error *err);

/* queries.c */
enum exit_status run_query(const struct options *options, query_fn *query);
enum exit_status run_lookup(struct options *options);
enum exit_status run_show(struct options *options);
enum exit_status run_stats(struct options *options);
enum exit_status run_verify(struct options *options);

/* analyze.c */
enum exit_status run_analyze(struct options *options);

/* dry_run.c */
enum exit_status run_dry(const struct command *command, const struct options *options);

/* devices.c */
enum exit_status run_devices(struct options *options);

#endif
