#pragma once

#include <string>
#include <string_view>

namespace lutra::config {

struct YamlText {
    std::string yaml;
    bool wasJson = false;
};

/// The bytes of a config as people and programs save it, as one YAML document whose lines keep their numbers.
YamlText asYaml(std::string_view bytes);

} // namespace lutra::config
