#pragma once

#include "cache/http.hpp"

namespace tfprov {

/// As `http_get`. If the body is large, the server takes ranges, and its one connection keeps the
/// reader waiting, the rest comes in pieces over several.
Response http_get_fast(const HttpRequest& request);

}  // namespace tfprov
