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

void savePlot(QWidget& plot, const QString& path) {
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
    menu.addAction(QObject::tr("Copy plot"), &plot, [&plot] { QGuiApplication::clipboard()->setImage(imageOf(plot)); });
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
