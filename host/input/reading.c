#include "input/reading.h"

#include "input/transcode.h"

enum upend_status reading_init(struct reading *reading, const struct upend_input *input,
                               bool reads_byte_lines, struct upend_error *err)
{
    reading->input = input;
    if (!input->paths.count)
        return FAIL(err, UPEND_ERR_USAGE, "no input: name a file or a folder, or - for standard input");
    TRY(format_find(input->format, &reading->format, err));
    TRY(fields_init(&reading->fields, input, err));
    if (input->encoding)
        TRY(transcode_check(input->encoding, err));
    if (reads_byte_lines)
        reading->format = FORMAT_BYTE_LINES;
    return UPEND_OK;
}
