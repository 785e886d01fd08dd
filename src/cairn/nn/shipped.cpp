#include "cairn/nn/shipped.h"

#include "cairn/core/error.h"
#include "cairn/core/text.h"

// The assembler takes megabytes at once, and pages that are never read cost a run nothing.
#define CAIRN_SHIP(symbol, file)                                                            \
  asm(".pushsection .rodata\n" #symbol ":\n.incbin \"" CAIRN_MODELS "/" file "\"\n" #symbol \
      "_end:\n.popsection\n");                                                              \
  extern "C" [[gnu::visibility("hidden")]] const char symbol[], symbol##_end[];
#include "shipped_files.inc"
#undef CAIRN_SHIP

namespace cairn {

std::string_view shipped_file(std::string_view name) {
#define CAIRN_SHIP(symbol, file) \
  if (name == (file)) return {symbol, symbol##_end};
#include "shipped_files.inc"  // NOLINT(readability-duplicate-include)
#undef CAIRN_SHIP
  throw InputError("this program was built without models/{}", excerpt(name));
}

}  // namespace cairn
