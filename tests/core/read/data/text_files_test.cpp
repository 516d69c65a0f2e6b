#include "core/read/data/text/numbers.hpp"
#include "core/read/data/text/table.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Sheet tableOf(const std::string& text) {
    return readTable(FileBytes::of(text));
}

std::vector<double> numbersOf(const std::string& text) {
    const Sheet sheet = tableOf(text);
    sheet.requireNumbers();
    return sheet.numbers.toVector();
}

std::string faultOf(const std::string& text) {
    return errorOf([&] { numbersOf(text); });
}

std::string utf16(std::string_view ascii, bool bigEndian) {
    std::string bytes = bigEndian ? "\xfe\xff" : "\xff\xfe";
    for (const char letter : ascii) {
        bytes += bigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
    }
    return bytes;
}

const std::vector<double> clean{1.5, -2, 0.25, 1234.5, 0, -0.125};

TEST(TextFiles, EveryOrdinarySpellingGivesTheSameNumbers) {
    const std::vector<std::string> files{
        "1.5,-2,0.25\n1234.5,0,-0.125",
        "\ufeff1.5,-2,0.25\r\n1234.5,0,-0.125\r\n\x1a",
        "1.5,-2,0.25\r1234.5,0,-0.125\r",
        "\n\n1.5, -2, 0.25\n,,\n \n1234.5 ,0 ,-0.125 \n\n",
        "1.5,-2,0.25,\n1234.5,0,-0.125,\n",
        "1,5;-2;0,25\n1234,5;0;-0,125\n",
        "1,5;-2;0,25\n1.234,5;0;-0,125\n",
        "1,5;-2;0,25\n1 234,5;0;-0,125\n",
        "1.5;-2;0.25\n1'234.5;0;-0.125\n",
        "\"1,5\",-2,\"0,25\"\n\"1234,5\",0,\"-0,125\"\n",
        "1.5,(2),25%\n\"1,234.5\",0,\xe2\x88\x92.125\n",
        "1.5\t-2\t0.25\n1234.5\t0\t-0.125\n",
        "1,5\t-2\t0,25\n1234,5\t0\t-0,125\n",
        "1.5|-2|0.25\n1234.5|0|-0.125\n",
        "   1.5   -2 \t0.25 \n1234.5    0 -0.125 \n",
        "+1.5E+00 -2.0D0 2.5e-1\n1.2345e3 0. -.125\n",
        "# a comment\n1.5 -2 0.25\n# a remark, in between\n1234.5 0 -0.125\n",
        ",1.5,-2,0.25\n,1234.5,0,-0.125\n",
        "Jets;;;;\n;;1,5;-2;0,25\n;;1234,5;0;-0,125\n",
        "Jets of run 7\nExported,2024\n\n1.5,-2,0.25\n1234.5,0,-0.125\n# End of file\n",
        "0,1,2\n1.5,-2.0,0.25\n1234.5,0.0,-0.125\n",
    };
    for (const std::string& file : files) {
        SCOPED_TRACE(file);
        ASSERT_EQ(faultOf(file), "(no error)");
        EXPECT_EQ(numbersOf(file), clean);
        EXPECT_EQ(tableOf(file).rows(), 2);
        EXPECT_THAT(tableOf(file).columnNames, ::testing::AnyOf(::testing::IsEmpty(), ElementsAre("0", "1", "2")));
    }
}

TEST(TextFiles, FindsTheHeaderBelowTitlesAndAboveUnits) {
    const std::string body = "1.5,-2,0.25\n1234.5,0,-0.125\n";
    const std::vector<std::string> files{
        "pt,eta,phi\n" + body,
        "\"pt\", \"eta\" ,\"phi\"\n" + body,
        "# pt,eta,phi\n" + body,
        "Jets, second run\n\npt,eta,phi\n" + body,
        "Jets,,\nMade on 1 May 2024,,\n,,\npt,eta,phi\n" + body,
        "pt,eta,phi\nGeV,rad,rad\n" + body,
        "pt,eta,phi\nGeV,-,-\n" + body,
        "pt,eta,phi\n-,-,-\n" + body,
        "pt,eta,phi\n1.5,-2,0.25\npt,eta,phi\n1234.5,0,-0.125\n",
        "sep=;\npt;eta;phi\n1,5;-2;0,25\n1234,5;0;-0,125\n",
        utf16("pt,eta,phi\r\n" + body, false),
        utf16("pt,eta,phi\r\n" + body, true),
    };
    for (const std::string& file : files) {
        SCOPED_TRACE(file);
        ASSERT_EQ(faultOf(file), "(no error)");
        EXPECT_EQ(numbersOf(file), clean);
        EXPECT_THAT(tableOf(file).columnNames, ElementsAre("pt", "eta", "phi"));
    }
}

TEST(TextFiles, KeepsWordsAsTheyAre) {
    const Sheet sheet = tableOf("x,größe\n1,\"top, \"\"boosted\"\"\"\n2,\"two\nlines\"\n3,W boson\n");
    EXPECT_THAT(sheet.columnNames, ElementsAre("x", "größe"));
    EXPECT_THAT(sheet.words.at(1), ElementsAre("top, \"boosted\"", "two\nlines", "W boson"));
    EXPECT_THAT(sheet.lines, ElementsAre(2, 3, 5));
}

TEST(TextFiles, AHeaderInWindows1252StillNamesItsColumns) {
    const Sheet sheet = tableOf("L\xe4nge;Preis \x80;Lnge\r\n1,5;2;3\r\n");
    EXPECT_THAT(sheet.numbers.toVector(), ElementsAre(1.5, 2, 3));
    EXPECT_THAT(sheet.findColumns("preis €,Länge,Lnge"), ElementsAre(1, 0, 2));
}

TEST(TextFiles, LettersSurviveInALongFile) {
    std::string text = "x,label\n";
    std::string wide = utf16(text, false);
    for (int row = 0; row < 30000; ++row) {
        text += "12,\U0001d70f\n";
        wide += utf16("12,", false).substr(2) + "\x35\xd8\x0f\xdf" + utf16("\n", false).substr(2);
    }
    for (const std::string& file : {text, wide}) {
        EXPECT_EQ(tableOf(file).words.at(1), std::vector<std::string>(30000, "\U0001d70f"));
    }
}

TEST(TextFiles, ARowThatIsCutShortIsNeverDropped) {
    for (const std::string row : {"-1.5e-3,-2,True", "gluon,-2,5", "1,5;-2;3", "-1 2 3"}) {
        const std::string whole = fmt::format("{0}\n{0}\n{0}\n", row);
        for (std::size_t kept = 1; kept < row.size(); ++kept) {
            const std::string file = whole + row.substr(0, kept);
            const std::string fault = errorOf([&] { tableOf(file).withColumns({2}).requireNumbers(); });
            EXPECT_THAT(fault, HasSubstr("line 4")) << file;
        }
    }
}

TEST(TextFiles, RowsAreAlsoGivenAsText) {
    const std::vector<TextRow> rows = readRows(utf16("# parts\r\npart;board;lut\r\nxc7;\"A \"\"B\"\"\";17;\r\n", true));
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[1].line, 3);
    EXPECT_THAT(rows[1].cells, ElementsAre("xc7", "A \"B\"", "17"));
}

TEST(TextFiles, ReadsASingleColumn) {
    EXPECT_THAT(numbersOf("label\n0\n2\n1\n"), ElementsAre(0, 2, 1));
    EXPECT_THAT(numbersOf("energy\n0,5\n1,25\n"), ElementsAre(0.5, 1.25));
    EXPECT_THAT(numbersOf("0,5\n1,05\n"), ElementsAre(0.5, 1.05));
    EXPECT_THAT(numbersOf("0,1\n1,0\n"), ElementsAre(0, 1, 1, 0));
    EXPECT_THAT(tableOf("class\ntop quark\nW boson\n").words.at(0), ElementsAre("top quark", "W boson"));
}

TEST(TextFiles, RowNamesNeedNoHeading) {
    EXPECT_THAT(tableOf("\"a\" \"b\"\n\"1\" 0.5 2\n\"2\" 1.5 3\n").columnNames, ElementsAre("", "a", "b"));
}

TEST(TextFiles, ARowOfCountingNumbersIsASampleAmongWholeNumbers) {
    EXPECT_EQ(tableOf("0,1,2\n3,4,5\n").rows(), 2);
    EXPECT_THAT(tableOf("0,1,2\n0,0,1\n1,0,0\n").notices, ElementsAre(HasSubstr("line 1 numbers the columns")));
}

TEST(TextFiles, AFaultIsReportedWithItsLineAndNeverSkipped) {
    const std::string rows = "1,2,3\n4,5,6\n7,8,9\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"a,b,c\n1,,3\n" + rows, "line 2, column 2 ('b'): the cell is empty"},
        {rows + "\n1,2\n", "line 5, column 3: the cell is empty or missing"},
        {"1,2\n" + rows, "line 1, column 3: the cell is empty or missing"},
        {rows + "1,2,3,4\n", "line 4 has 4 cells, but the other rows have 3"},
        {"1 2 3\n4 5 6\n7 8\n", "line 3 has 2 cells"},
        {rows + "1,nan,3\n", "line 4, column 2: NaN"},
        {rows + "1,2,-inf\n", "line 4, column 3: infinity"},
        {"NA,NA,NA\n" + rows, "line 1, column 1: 'NA' is not a number"},
        {"x1,2,3\n" + rows, "line 1, column 1: 'x1' is not a number"},
        {rows + "#DIV/0!,2,3\n" + rows, "line 4, column 1: '#DIV/0!' is not a number"},
        {rows + "oops\n" + rows, "line 4, column 1: 'oops' is not a number"},
        {rows + "Total,15,18\n", "line 4, column 1: 'Total' is not a number"},
        {rows + "End of file\n", "line 4, column 1: 'End of file' is not a number"},
        {"0,1,2,3,4\n5,6,7,8,9\n", "line 1 counts 0, 1, 2, ..., so it may be pandas' header or a sample"},
        {utf16(rows, false).substr(2), "in UTF-8 or with a byte-order mark"},
        {"0,5;1\n0.5;2\n", "line 2, column 1: '0.5' does not use the decimal mark ','"},
        {"1,234\t5\n6\t7\n", "line 1: in '1,234' the comma may mark decimals or thousands"},
        {"\n \n", "holds no samples"},
        {"a,b,label\n", "holds no samples"},
    };
    for (const auto& [file, message] : cases) {
        EXPECT_THAT(faultOf(file), HasSubstr(message)) << file;
    }
}

TEST(TextFiles, GroupsOfDigitsMustBeWellFormed) {
    EXPECT_EQ(parseCell("-1,234,567.5", '.'), -1234567.5);
    EXPECT_EQ(parseCell("1.234", ','), 1234);
    for (const char* cell : {"1,23", "0,123", "1234,567", "1,234 567", "1.5,000", ",123", "--1", "-", "'", "%"}) {
        EXPECT_EQ(parseCell(cell, '.'), std::nullopt) << cell;
    }
}

TEST(Columns, AreChosenByNameNumberOrRange) {
    const Sheet sheet = tableOf("pt,d-eta,Phi,m\n1.5,2,3,4\n");
    EXPECT_THAT(sheet.findColumns("m, 1"), ElementsAre(3, 0));
    EXPECT_THAT(sheet.findColumns("d-eta-m"), ElementsAre(1, 2, 3));
    EXPECT_THAT(sheet.findColumns("1-2,phi"), ElementsAre(0, 1, 2));
    EXPECT_THAT(errorOf([&] { sheet.findColumns("pht"); }), HasSubstr("did you mean"));
    EXPECT_THAT(errorOf([&] { sheet.findColumns("0-3"); }), HasSubstr("count from 1"));

    const Sheet counted = tableOf("0,1,2\n0.5,0.5,0.5\n");
    EXPECT_THAT(counted.findColumns("0-2"), ElementsAre(0, 1, 2));
    EXPECT_THAT(counted.findColumns("1-3"), ElementsAre(0, 1, 2));
}

} // namespace
} // namespace lutra::testing
