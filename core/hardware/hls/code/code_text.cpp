#include "core/hardware/hls/code/code_text.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace lutra::hls {
void CodeText::directive(const std::string& text) {
    SourceText unindented;
    unindented.verbatim('#' + text);
    append(unindented);
}

void CodeText::openBlock() {
    verbatim("{");
    indent();
}

void CodeText::openLoop(std::string_view counter, int count) {
    open("for (int {0} = 0; {0} < {1}; {0}++)", counter, count);
}

void CodeText::openFunction(std::string_view head, const std::vector<std::string>& parameters) {
    const std::string onOneLine = fmt::format("{}({}) {{", head, join(parameters, ", "));
    if (onOneLine.size() <= columns) {
        open("{}({})", head, join(parameters, ", "));
    } else {
        open("{}({})", head, join(parameters, ",\n" + std::string(head.size() + 1, ' ')));
    }
}

void CodeText::close(std::string_view after) {
    outdent();
    line("}}{}", after);
}

void CodeText::otherwise() {
    outdent();
    open("}} else");
}

CodeText CodeText::continuation() const {
    return CodeText(depth());
}

std::string times(const std::string& index, int factor) {
    if (index == "0" || factor == 0) {
        return "0";
    }
    return factor == 1 ? index : fmt::format("{} * {}", index, factor);
}

std::string sumOf(const std::vector<std::string>& terms) {
    std::vector<std::string> kept = terms;
    std::erase(kept, "0");
    return kept.empty() ? "0" : join(kept, " + ");
}

std::string grouped(const std::string& expression) {
    return expression.find(' ') == std::string::npos ? expression : '(' + expression + ')';
}

} // namespace lutra::hls
