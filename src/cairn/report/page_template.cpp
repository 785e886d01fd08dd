#include "cairn/report/page_template.h"

// The assembler takes a megabyte at once; as a literal it would exceed what compilers must accept.
asm(".pushsection .rodata\n"
    ".globl cairn_page_template\n"
    ".hidden cairn_page_template\n"
    "cairn_page_template:\n"
    ".incbin \"" CAIRN_PAGE_FILE
    "\"\n"
    ".byte 0\n"
    ".popsection\n");
extern "C" const char cairn_page_template[];

namespace cairn {

std::string_view page_template() { return cairn_page_template; }

}  // namespace cairn
