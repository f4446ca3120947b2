/* Makes an index of one new segment, in the job's first folder. */
#ifndef UPEND_ENGINE_PUBLISH_H
#define UPEND_ENGINE_PUBLISH_H
#include "engine/job.h"
#include "text/analyzer.h"
#include "upend/index.h"

/* Opens the folder, and in it the empty file that the segment is written to. */
UPEND_MUST_CHECK enum upend_status publish_begin(struct job *job, const struct upend_index_output *output,
                                                 struct file *file, struct upend_error *err);

/* Syncs the finished segment, writes its manifest and puts both in place. */
UPEND_MUST_CHECK enum upend_status publish_index(struct job *job, struct file *file,
                                                 const struct segment_footer *footer,
                                                 const struct analyzer_settings *analyzer, const char *root,
                                                 struct upend_error *err);

#endif
