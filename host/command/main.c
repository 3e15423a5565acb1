#include "host/cli/program.h"
#include "host/command/downsample.h"
#include "host/command/export.h"
#include "host/command/fuse.h"
#include "host/command/info.h"
#include "host/command/merge.h"

int main(int argc, char **argv)
{
    static const subcommand subcommands[] = {
        {"fuse", FUSE_PURPOSE, fuse_command},
        {"info", INFO_PURPOSE, info_command},
        {"export", EXPORT_PURPOSE, export_command},
        {"merge", MERGE_PURPOSE, merge_command},
        {"downsample", DOWNSAMPLE_PURPOSE, downsample_command},
        {0},
    };
    return program_main(&(program){"slabvox", subcommands}, argc, argv);
}
