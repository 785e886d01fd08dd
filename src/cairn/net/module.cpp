#include "cairn/net/module.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "cairn/core/error.h"

namespace cairn::net {
namespace {

constexpr const char* kModuleFile = "cairn-net.so";

// That of the program, or of the Python extension, that holds this code.
std::filesystem::path own_folder() {
  Dl_info info{};
  void* file = nullptr;
  dladdr1(kModuleFile, &info, &file, RTLD_DL_LINKMAP);
  const std::string name = file == nullptr ? "" : static_cast<const link_map*>(file)->l_name;
  std::error_code unknown;
  return std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name, unknown).parent_path();
}

const Module& open_module() {
  const std::filesystem::path folder = own_folder();
  const std::filesystem::path installed = (folder / CAIRN_INSTALLED_MODULES).lexically_normal();
  for (const std::filesystem::path& path : {folder / kModuleFile, installed / kModuleFile}) {
    if (std::error_code absent; folder.empty() || !std::filesystem::exists(path, absent)) continue;
    void* library = dlopen(path.c_str(), RTLD_NOW);
    const auto* module =
        static_cast<const Module*>(library == nullptr ? nullptr : dlsym(library, "cairn_net_module"));
    if (module == nullptr) throw InputError("{}; install Cairn again", dlerror());
    if (module->version != Module::kVersion)
      throw InputError("{}: it is of another version of Cairn; install Cairn again", path.string());
    return *module;
  }
  throw InputError("'live' and --view need {}, which is in neither {} nor {}; copy it along with the program",
                   kModuleFile, folder.string(), installed.string());
}

}  // namespace

const Module& load_module() {
  static const Module& module = open_module();
  return module;
}

}  // namespace cairn::net
