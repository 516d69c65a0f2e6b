#include "core/base/resources.hpp"

#include "core/base/error.hpp"

namespace lutra {

std::string_view resource(std::string_view path) {
    for (const Resource& candidate : allResources()) {
        if (candidate.path == path) {
            return candidate.content;
        }
    }
    fail("the resource {} is missing from this build", path);
}

} // namespace lutra
