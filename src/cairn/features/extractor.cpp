#include "cairn/features/extractor.h"

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/features/orb.h"

namespace cairn {

std::unique_ptr<Extractor> make_extractor(std::string_view name) {
  if (name == "orb") return std::make_unique<OrbExtractor>();
  throw InputError("this release has no features called '{}'", excerpt(name));
}

}  // namespace cairn
