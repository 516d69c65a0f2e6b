#include "core/base/text_table.hpp"

#include <gtest/gtest.h>

namespace lutra {
namespace {

TextTable awkwardTable() {
    return {.headings = {"Design", "Loss, %"},
            .alignment = "lr",
            .rows = {{{"Emulated", true}}, {{"[a|b]_1\n<i>&\\input{x}"}, {"-0.01 ± 0.02", true}}},
            .note = "*Estimated*\n\\end"};
}

TEST(TextTable, MarkdownKeepsEveryTextAsText) {
    EXPECT_EQ(toMarkdown(awkwardTable()), R"(| Design | Loss, % |
| --- | ---: |
| **Emulated** |  |
| \[a\|b\]\_1 \<i\>\&\\input{x} | **-0.01 ± 0.02** |

\*Estimated\* \\end
)");
}

TEST(TextTable, LatexKeepsEveryTextAsText) {
    EXPECT_EQ(toLatex(awkwardTable()), R"(% *Estimated* \end
\begin{tabular}{lr}
\hline
Design & Loss, \% \\
\hline
\textbf{Emulated} &  \\
{[}a$|$b]\_1 $<$i$>$\&\textbackslash{}input\{x\} & \textbf{$-$0.01 $\pm$ 0.02} \\
\hline
\end{tabular}
)");
}

} // namespace
} // namespace lutra
