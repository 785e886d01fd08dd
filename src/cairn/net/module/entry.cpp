#include "cairn/net/module/factories.h"

extern "C" [[gnu::visibility("default")]] const cairn::net::Module cairn_net_module{cairn::net::join_domain,
                                                                                    cairn::net::serve_http};
