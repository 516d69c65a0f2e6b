#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/model/element_types.hpp"

#include <algorithm>

namespace lutra {
namespace {

std::string bracketed(std::span<const FixedType> types, std::span<const int> shape) {
    if (shape.empty()) {
        return elementTypeText(types.front());
    }
    const std::size_t length = types.size() / shape.front();
    std::vector<std::string> entries;
    for (std::size_t first = 0; first < types.size(); first += length) {
        entries.push_back(bracketed(types.subspan(first, length), shape.subspan(1)));
    }
    return '[' + join(entries, ", ") + ']';
}

class TypeListReader {
public:
    explicit TypeListReader(std::string_view text) : rest_(trimmed(text)) {}

    ElementTypes read() {
        const Shape shape = list(1);
        if (!rest_.empty()) {
            fail("there is more text after the list of types has ended");
        }
        return {shape, types_};
    }

private:
    bool takes(char mark) {
        const bool found = rest_.starts_with(mark);
        rest_ = trimmed(rest_.substr(found ? 1 : 0));
        return found;
    }

    Shape list(int depth) {
        if (depth > maxRank || !takes('[')) {
            fail("write a list of types like [ap_fixed<8,3>, none, ap_ufixed<4,0>]");
        }
        Shape shape = entry(depth);
        int count = 1;
        for (; takes(','); ++count) {
            if (entry(depth) != shape) {
                fail("the lists inside a list of types must have the same length");
            }
        }
        if (!takes(']')) {
            fail("a comma or a ']' is missing after entry {} of the list of types", types_.size());
        }
        shape.insert(shape.begin(), count);
        return shape;
    }

    Shape entry(int depth) {
        if (rest_.starts_with('[')) {
            return list(depth + 1);
        }
        // A type has commas of its own, between its angle brackets.
        std::size_t end = rest_.find_first_of("<,]");
        if (end != std::string_view::npos && rest_[end] == '<') {
            end = rest_.find_first_of(">]", end);
            end += end != std::string_view::npos && rest_[end] == '>' ? 1 : 0;
        }
        const std::string_view text = rest_.substr(0, end);
        try {
            types_.push_back(parseElementType(text));
        } catch (const Error& error) {
            fail("entry {} of the list of types: {}", types_.size() + 1, error.what());
        }
        rest_ = trimmed(rest_.substr(text.size()));
        return {};
    }

    std::string_view rest_;
    std::vector<FixedType> types_;
};

} // namespace

std::string elementTypeText(const FixedType& type) {
    return type == noBits ? "none" : toString(type);
}

FixedType parseElementType(std::string_view text) {
    return lowered(trimmed(text)) == "none" ? noBits : parseFixedType(text);
}

std::string toString(const ElementTypes& types) {
    return bracketed(types.types(), types.shape().empty() ? Shape{1} : types.shape());
}

std::string toShortString(const ElementTypes& types) {
    const auto [least, most] = std::ranges::minmax(types.types(), {}, &FixedType::width);
    return least.width == most.width ? fmt::format("{} bits", most.width)
                                     : fmt::format("{}-{} bits", least.width, most.width);
}

ElementTypes parseElementTypes(std::string_view text) {
    return TypeListReader(text).read();
}

} // namespace lutra
