#include "widgets/plot/plot_export.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "widgets/theme/labels.hpp"

#include <QBuffer>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QMessageBox>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace lutra {
namespace {

/// Null if the widget is its own picture.
std::unique_ptr<QWidget> pictureOf(const QWidget& plot) {
    const auto* pictured = dynamic_cast<const Pictured*>(&plot);
    std::unique_ptr<QWidget> picture = pictured != nullptr ? pictured->picture() : nullptr;
    if (picture) {
        // Only a widget that counts as shown is laid out.
        picture->setAttribute(Qt::WA_DontShowOnScreen);
        picture->setAttribute(Qt::WA_QuitOnClose, false);
        picture->resize(Pictured::pictureSize);
        picture->show();
    }
    return picture;
}

/// Twice the screen's resolution, for slides and papers.
QImage imageOf(QWidget& plot) {
    QImage image(plot.size() * 2, QImage::Format_RGB32);
    image.setDevicePixelRatio(2);
    image.fill(plot.palette().color(QPalette::Base));
    plot.render(&image);
    return image;
}

void renderOn(QPaintDevice& device, QWidget& plot) {
    QPainter painter(&device);
    plot.render(&painter);
}

void writeSvg(QWidget& plot, QBuffer& buffer) {
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setSize(plot.size());
    svg.setViewBox(plot.rect());
    svg.setResolution(plot.logicalDpiX());
    renderOn(svg, plot);
}

void writePdf(QWidget& plot, QBuffer& buffer) {
    QPdfWriter pdf(&buffer);
    pdf.setCreator(QStringLiteral("Lutra"));
    pdf.setResolution(plot.logicalDpiX());
    pdf.setPageSize(QPageSize(QSizeF(plot.size()) / plot.logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    renderOn(pdf, plot);
}

void askAndSave(QWidget& plot) {
    QFileDialog dialog(&plot, QObject::tr("Save plot"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters({"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"});
    dialog.setDefaultSuffix("png");
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&dialog](const QString& filter) { dialog.setDefaultSuffix(filter.left(3).toLower()); });
    if (dialog.exec() != QDialog::Accepted) {
        return;
    }
    try {
        savePlot(plot, dialog.selectedFiles().value(0));
    } catch (const Error& error) {
        QMessageBox box(QMessageBox::Warning, QObject::tr("The plot was not saved"), error.what(), {}, &plot);
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

} // namespace

void savePlot(QWidget& shown, const QString& path) {
    const std::unique_ptr<QWidget> picture = pictureOf(shown);
    QWidget& plot = picture ? *picture : shown;
    const QString suffix = QFileInfo(path).suffix().toLower();
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (suffix == "png") {
        imageOf(plot).save(&buffer, "PNG");
    } else if (suffix == "svg") {
        writeSvg(plot, buffer);
    } else if (suffix == "pdf") {
        writePdf(plot, buffer);
    } else {
        fail("{}: a plot is saved as .png, .svg or .pdf", path.toStdString());
    }
    writeFileAtomically(toPath(path), buffer.data().toStdString());
}

void addPlotActions(QMenu& menu, QWidget& plot) {
    menu.addAction(QObject::tr("Save plot as…"), &plot, [&plot] { askAndSave(plot); });
    menu.addAction(QObject::tr("Copy plot"), &plot, [&plot] {
        const std::unique_ptr<QWidget> picture = pictureOf(plot);
        QGuiApplication::clipboard()->setImage(imageOf(picture ? *picture : plot));
    });
}

void addPlotMenu(QWidget& plot) {
    plot.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(&plot, &QWidget::customContextMenuRequested, &plot, [&plot](const QPoint& position) {
        QMenu menu;
        addPlotActions(menu, plot);
        menu.exec(plot.mapToGlobal(position));
    });
}

} // namespace lutra
