#include "cairn/report/page_template.h"

// The assembler takes a megabyte at once; as a literal it would exceed what compilers must accept.
#define CAIRN_EMBED_TEXT(name, file)                                                           \
  asm(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n.incbin \"" file \
      "\"\n.byte 0\n.popsection\n");                                                           \
  extern "C" const char name[]

CAIRN_EMBED_TEXT(cairn_page_template, CAIRN_PAGE_FILE);
CAIRN_EMBED_TEXT(cairn_view_page, CAIRN_VIEW_FILE);

namespace cairn {

std::string_view page_template() { return cairn_page_template; }
std::string_view view_page() { return cairn_view_page; }

}  // namespace cairn
