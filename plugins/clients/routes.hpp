#pragma once

#include "cache/route.hpp"

// Each route trusts every authority that pip, conda or a variable names. A proxy is a client's own,
// since a site may well reach its conda mirror directly and Python's index through a proxy. A
// client that is not set up at all takes the other's.
namespace tfprov::clients {

const Route& pip_route();
const Route& conda_route();
/// For makers' sites, archives and registries: pip's proxy, or else conda's.
const Route& other_route();

}  // namespace tfprov::clients
