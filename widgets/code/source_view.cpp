#include "widgets/code/source_view.hpp"

#include "core/hardware/export/listing.hpp"
#include "widgets/code/code_font.hpp"
#include "widgets/code/code_tokens.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QTextLayout>

#include <algorithm>
#include <utility>

namespace lutra {
namespace {

constexpr int margin = 8;
constexpr int markWidth = 3;

QColor colourOf(CodeToken::Kind kind) {
    using enum CodeToken::Kind;
    switch (kind) {
    case Comment:
        return theme::mutedText();
    case Directive:
        return theme::isDark() ? QColor(0xd9a3e8) : QColor(0x8a3fa0);
    case Keyword:
        return theme::accent();
    case Type:
        return theme::good();
    case Number:
        return theme::warning();
    case Text:
        return theme::danger();
    }
    return theme::text();
}

/// Where a line of one version of a file is in the next, going by the layer that it belongs to or is nearest before.
int matchingLine(const Listing& before, int line, const Listing& after) {
    for (const Listing::Section& section : before.sections()) {
        const Listing::Section* moved = section.end > line ? after.sectionOf(section.layer) : nullptr;
        if (moved != nullptr && line > 0) {
            return std::min(line + moved->first - section.first, moved->end - 1);
        }
    }
    return line;
}

bool isInWord(char c) {
    return c == '_' || QChar::fromLatin1(c).isLetterOrNumber() || static_cast<unsigned char>(c) >= 0x80;
}

} // namespace

SourceView::SourceView(QWidget* parent) : QAbstractScrollArea(parent) {
    setAccessibleName(tr("Source code"));
    setFont(codeFont());
    viewport()->setCursor(Qt::IBeamCursor);
}

void SourceView::setListing(std::shared_ptr<const Listing> listing) {
    const bool isSameFile = listing && listing_ && listing->path() == listing_->path();
    const int top = isSameFile ? matchingLine(*listing_, topLine(), *listing) : 0;
    listing_ = std::move(listing);
    fitScrollBars();
    verticalScrollBar()->setValue(top);
    if (!isSameFile) {
        horizontalScrollBar()->setValue(0);
    }
    const std::size_t start = listing_ ? listing_->offsetOf(topLine()) : 0;
    select(start, start);
}

void SourceView::setOutdated(bool outdated) {
    outdated_ = outdated;
    viewport()->update();
}

void SourceView::markLayers(std::vector<int> layers) {
    marked_ = std::move(layers);
    viewport()->update();
}

void SourceView::revealMarked() {
    for (const int layer : marked_) {
        if (const Listing::Section* section = listing_ ? listing_->sectionOf(layer) : nullptr) {
            verticalScrollBar()->setValue(section->first - 1);
            select(listing_->offsetOf(section->first), listing_->offsetOf(section->first));
            return;
        }
    }
}

int SourceView::topLine() const {
    return verticalScrollBar()->value();
}

bool SourceView::find(const QString& text, Search search) {
    const std::string wanted = text.toStdString();
    const std::string_view all = listing_ ? listing_->text() : "";
    const std::size_t from = std::min(anchor_, cursor_);
    std::size_t found = std::string_view::npos;
    if (search != Search::Previous) {
        found = all.find(wanted, search == Search::Next && anchor_ != cursor_ ? from + 1 : from);
    } else if (from > 0) {
        found = all.rfind(wanted, from - 1);
    }
    if (found == std::string_view::npos) {
        found = search == Search::Previous ? all.rfind(wanted) : all.find(wanted);
    }
    if (found == std::string_view::npos || wanted.empty()) {
        select(from, from);
        return wanted.empty();
    }
    select(found, found + wanted.size());
    revealCursor();
    return true;
}

QString SourceView::selectedText() const {
    const auto [first, end] = std::minmax(anchor_, cursor_);
    return listing_ ? toQString(listing_->text().substr(first, end - first)) : QString();
}

int SourceView::lineHeight() const {
    return fontMetrics().height() + 1;
}

int SourceView::linesInView() const {
    return std::max(1, viewport()->height() / lineHeight());
}

int SourceView::gutterWidth() const {
    return fontMetrics().horizontalAdvance(QString::number(listing_ ? listing_->lineCount() : 0)) + 2 * margin;
}

int SourceView::textLeft() const {
    return gutterWidth() + margin - horizontalScrollBar()->value();
}

void SourceView::fitScrollBars() {
    const qreal advance = QFontMetricsF(font()).horizontalAdvance('0');
    const int width = listing_ ? qRound(static_cast<qreal>(listing_->longestLine()) * advance) : 0;
    horizontalScrollBar()->setRange(0, std::max(0, gutterWidth() + width + 2 * margin - viewport()->width()));
    horizontalScrollBar()->setSingleStep(qRound(4 * advance));
    horizontalScrollBar()->setPageStep(viewport()->width());
    verticalScrollBar()->setRange(0, std::max(0, (listing_ ? listing_->lineCount() : 0) - linesInView()));
    verticalScrollBar()->setPageStep(linesInView());
}

void SourceView::layOut(QTextLayout& layout, int line) const {
    layout.setFont(font());
    layout.setText(toQString(listing_->line(line)));
    QList<QTextLayout::FormatRange> formats;
    const CodeLanguage language = listing_->isVerilog() ? CodeLanguage::Verilog : CodeLanguage::Cpp;
    for (const CodeToken& token : codeTokensOf(layout.text(), language)) {
        formats.append({token.start, token.length, {}});
        formats.back().format.setForeground(colourOf(token.kind));
    }
    layout.setFormats(formats);
    layout.beginLayout();
    layout.createLine();
    layout.endLayout();
}

int SourceView::columnOf(std::size_t offset, int line) const {
    const std::size_t start = listing_->offsetOf(line);
    return static_cast<int>(toQString(listing_->line(line).substr(0, std::max(offset, start) - start)).size());
}

std::size_t SourceView::offsetAt(const QPoint& point) const {
    const int row = point.y() < 0 ? -1 : point.y() / lineHeight();
    const int line = std::clamp(topLine() + row, 0, listing_->lineCount() - 1);
    QTextLayout layout;
    layOut(layout, line);
    const int column = layout.lineAt(0).xToCursor(point.x() - textLeft());
    const auto bytes = static_cast<std::size_t>(layout.text().left(column).toUtf8().size());
    return listing_->offsetOf(line) + std::min(bytes, listing_->line(line).size());
}

bool SourceView::isMarked(int line) const {
    const Listing::Section* section = listing_->sectionAt(line);
    return section != nullptr && std::ranges::count(marked_, section->layer) > 0;
}

void SourceView::paintLine(QPainter& painter, int line, int top) const {
    const QRect gutter(0, top, gutterWidth(), lineHeight());
    const QRect body(gutter.width(), top, viewport()->width() - gutter.width(), lineHeight());
    painter.setClipping(false);
    painter.setPen(theme::blend(theme::surface(), theme::text(), 0.5));
    painter.drawText(gutter.adjusted(0, 0, -margin, 0), Qt::AlignRight, QString::number(line + 1));
    if (isMarked(line)) {
        painter.fillRect(body, theme::blend(theme::surface(), theme::accent(), 0.08));
        painter.fillRect(body.left() - markWidth, top, markWidth, lineHeight(), theme::accent());
    }
    QTextLayout::FormatRange selection{columnOf(std::min(anchor_, cursor_), line), 0, {}};
    selection.length = columnOf(std::max(anchor_, cursor_), line) - selection.start;
    selection.format.setBackground(palette().brush(QPalette::Active, QPalette::Highlight));
    selection.format.setForeground(palette().brush(QPalette::Active, QPalette::HighlightedText));
    QTextLayout layout;
    layOut(layout, line);
    painter.setClipRect(body);
    painter.setPen(theme::text());
    layout.draw(&painter, QPointF(textLeft(), top),
                QList<QTextLayout::FormatRange>(selection.length > 0 ? 1 : 0, selection));
}

void SourceView::paintEvent(QPaintEvent*) {
    if (!listing_) {
        return;
    }
    QPainter painter(viewport());
    painter.fillRect(0, 0, gutterWidth(), viewport()->height(), palette().alternateBase());
    painter.setOpacity(outdated_ ? 0.45 : 1);
    const int end = std::min(listing_->lineCount(), topLine() + linesInView() + 1);
    for (int line = topLine(); line < end; ++line) {
        paintLine(painter, line, (line - topLine()) * lineHeight());
    }
}

void SourceView::select(std::size_t anchor, std::size_t cursor) {
    anchor_ = anchor;
    cursor_ = cursor;
    viewport()->update();
}

void SourceView::revealCursor() {
    const int line = listing_->lineAt(cursor_);
    if (line < topLine() || line >= topLine() + linesInView()) {
        verticalScrollBar()->setValue(line - linesInView() / 2);
    }
    QTextLayout layout;
    layOut(layout, line);
    const int x = textLeft() + qRound(layout.lineAt(0).cursorToX(columnOf(cursor_, line)));
    if (x < gutterWidth() + margin || x > viewport()->width() - margin) {
        horizontalScrollBar()->setValue(horizontalScrollBar()->value() + x - viewport()->width() / 2);
    }
}

void SourceView::copy() const {
    if (anchor_ != cursor_) {
        QGuiApplication::clipboard()->setText(selectedText());
    }
}

bool SourceView::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::SelectAll)) {
            event->accept();
            return true;
        }
    }
    return QAbstractScrollArea::event(event);
}

void SourceView::resizeEvent(QResizeEvent*) {
    fitScrollBars();
}

void SourceView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copy();
    } else if (event->matches(QKeySequence::SelectAll) && listing_) {
        select(0, listing_->text().size());
    } else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End) {
        verticalScrollBar()->setValue(event->key() == Qt::Key_Home ? 0 : verticalScrollBar()->maximum());
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void SourceView::mousePressEvent(QMouseEvent* event) {
    if (listing_ && event->button() == Qt::LeftButton) {
        const std::size_t offset = offsetAt(event->pos());
        select(event->modifiers().testFlag(Qt::ShiftModifier) ? anchor_ : offset, offset);
    }
}

void SourceView::mouseMoveEvent(QMouseEvent* event) {
    if (listing_ && event->buttons().testFlag(Qt::LeftButton)) {
        select(anchor_, offsetAt(event->pos()));
        const int line = listing_->lineAt(cursor_);
        verticalScrollBar()->setValue(std::clamp(topLine(), line - linesInView() + 1, line));
    }
}

void SourceView::mouseReleaseEvent(QMouseEvent* event) {
    if (listing_ && event->button() == Qt::LeftButton && anchor_ == cursor_) {
        if (const Listing::Section* section = listing_->sectionAt(listing_->lineAt(cursor_))) {
            emit layerClicked(section->layer);
        }
    }
}

void SourceView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!listing_ || event->button() != Qt::LeftButton) {
        return;
    }
    const std::string_view text = listing_->text();
    std::size_t first = offsetAt(event->pos());
    std::size_t end = first;
    while (first > 0 && isInWord(text[first - 1])) {
        --first;
    }
    while (end < text.size() && isInWord(text[end])) {
        ++end;
    }
    select(first, end);
}

void SourceView::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setFont(QGuiApplication::font());
    menu->addAction(tr("&Copy"), this, &SourceView::copy)->setEnabled(anchor_ != cursor_);
    menu->addAction(tr("Select &All"), this, [this] { select(0, listing_ ? listing_->text().size() : 0); });
    menu->popup(event->globalPos());
}

} // namespace lutra
