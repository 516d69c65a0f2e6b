#include "core/read/data/npy/header.hpp"

#include "core/base/text.hpp"
#include "core/read/data/sheet.hpp"
#include "core/read/data/text/encoding.hpp"

#include <algorithm>
#include <bit>

namespace lutra {
namespace {

constexpr long long maxFieldBytes = 1 << 16;

[[noreturn]] void refuseHeader() {
    fail("the .npy header is damaged");
}

/// A word, a string or a bracketed list in Python's notation. A dictionary lists its keys and values in turn.
struct Literal {
    std::string text;
    std::vector<Literal> items;
    bool isList = false;
};

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : rest_(text) {}

    Literal parse(int depth = 0) {
        constexpr int maxDepth = 8;
        const char first = peek();
        if (depth > maxDepth) {
            refuseHeader();
        }
        if (first == '{' || first == '[' || first == '(') {
            return list(depth);
        }
        const bool quoted = first == '\'' || first == '"';
        const std::size_t end = quoted ? rest_.find(first, 1) : rest_.find_first_of(" ,:)]}");
        if (end == 0 || end == std::string_view::npos) {
            refuseHeader();
        }
        Literal literal{.text = std::string(quoted ? rest_.substr(1, end - 1) : rest_.substr(0, end))};
        rest_.remove_prefix(quoted ? end + 1 : end);
        return literal;
    }

private:
    /// The next character after blanks and separators.
    char peek() {
        const std::size_t next = rest_.find_first_not_of(" \t\n,:");
        if (next == std::string_view::npos) {
            refuseHeader();
        }
        rest_.remove_prefix(next);
        return rest_.front();
    }

    Literal list(int depth) {
        Literal literal{.isList = true};
        rest_.remove_prefix(1);
        while (std::string_view(")]}").find(peek()) == std::string_view::npos) {
            literal.items.push_back(parse(depth + 1));
        }
        rest_.remove_prefix(1);
        return literal;
    }

    std::string_view rest_;
};

const Literal& entryOf(const Literal& dictionary, std::string_view key) {
    for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
        if (dictionary.items[i].text == key) {
            return dictionary.items[i + 1];
        }
    }
    refuseHeader();
}

bool isReadable(char kind, std::size_t bytes) {
    const auto isReal = [](std::size_t size) {
        return size == 2 || size == 4 || size == 8 || size == sizeof(long double);
    };
    switch (kind) {
    case 'f':
        return isReal(bytes);
    case 'c':
        return bytes % 2 == 0 && isReal(bytes / 2);
    case 'i':
    case 'u':
    case 'b':
        return std::has_single_bit(bytes) && bytes <= 8;
    default:
        return kind == 'S' || kind == 'U';
    }
}

/// Appends a field of a type such as "<f4". A nameless void in a record is padding.
void addField(NpyHeader& header, const std::string& name, std::string_view type) {
    const std::size_t letter = type.find_first_not_of("<>|=");
    const char kind = letter == std::string_view::npos ? '?' : type[letter];
    if (kind == 'O') {
        fail("the array holds pickled Python objects, which Lutra never loads; save it again after "
             "array.astype(float), or astype(str) for class names");
    }
    const long long count = kind == '?' ? 0 : parseInteger(type.substr(letter + 1)).value_or(0);
    const std::size_t bytes = std::clamp(count, 0LL, maxFieldBytes) * (kind == 'U' ? 4 : 1);
    const bool padding = header.isRecord && kind == 'V' && name.empty();
    if (count < 1 || count > maxFieldBytes || !(padding || isReadable(kind, bytes))) {
        fail("the dtype '{}' holds neither numbers nor text", excerpt(type));
    }
    if (!padding) {
        header.fields.push_back({name, kind, type.starts_with('>'), bytes, header.itemBytes});
    }
    header.itemBytes += bytes;
}

void addFields(NpyHeader& header, const Literal& description) {
    header.isRecord = description.isList;
    if (!header.isRecord) {
        addField(header, "", description.text);
    }
    for (const Literal& field : description.items) {
        if (field.items.size() != 2 || field.items[1].isList) {
            fail("the record array has a field that is itself an array or a record; save that field by itself");
        }
        addField(header, field.items[0].text, field.items[1].text);
    }
    if (header.fields.empty()) {
        refuseHeader();
    }
}

std::vector<std::int64_t> extentsOf(const Literal& shape) {
    std::vector<std::int64_t> extents;
    for (const Literal& item : shape.items) {
        // Python 2 wrote 16L.
        const auto extent = parseInteger(std::string_view(item.text).substr(0, item.text.find('L')));
        if (!extent || *extent < 0) {
            refuseHeader();
        }
        extents.push_back(*extent);
    }
    return extents;
}

} // namespace

NpyHeader parseNpyHeader(std::string_view bytes) {
    constexpr std::size_t lengthAt = 8;
    if (!bytes.starts_with(npyMagic)) {
        fail("it is not a .npy file");
    }
    if (bytes.size() < lengthAt + 4) {
        fail("the file is cut short in its header");
    }
    const int version = static_cast<unsigned char>(bytes[npyMagic.size()]);
    if (version < 1 || version > 3) {
        fail("version {} of the .npy format is not known", version);
    }
    const std::size_t textAt = lengthAt + (version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t at = textAt; at-- > lengthAt;) {
        length = length << 8 | static_cast<unsigned char>(bytes[at]);
    }
    if (textAt + length > maxNpyHeaderBytes) {
        fail("the .npy header has {} bytes, and the limit is {} KiB", textAt + length, maxNpyHeaderBytes >> 10);
    }
    if (length > bytes.size() - textAt) {
        fail("the file is cut short in its header");
    }
    const std::string text = asUtf8(bytes.substr(textAt, length), version < 3 ? "ISO-8859-1" : "UTF-8");
    const Literal dictionary = LiteralParser(text).parse();
    NpyHeader header{.fortranOrder = entryOf(dictionary, "fortran_order").text == "True",
                     .shape = extentsOf(entryOf(dictionary, "shape")),
                     .dataOffset = textAt + length};
    addFields(header, entryOf(dictionary, "descr"));
    return header;
}

} // namespace lutra
