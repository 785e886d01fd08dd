#include "cairn/net/module/factories.h"

extern "C" [[gnu::visibility("default")]] const cairn::net::Module cairn_net_module{
    .join = cairn::net::join_domain, .serve = cairn::net::serve_http};
