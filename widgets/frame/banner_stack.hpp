#pragma once

#include <QWidget>

#include <functional>

namespace lutra {

/// Messages that float over the foot of a widget, so that nothing in it moves. They stay until they are dismissed or
/// pushed out.
class BannerStack : public QWidget {
    Q_OBJECT

public:
    enum class Tone { Offer, Notice, Error };

    explicit BannerStack(QWidget& over);

    /// The message is plain text. One that is on show already is not repeated.
    void post(Tone tone, const QString& message, const QString& button = {}, std::function<void()> accept = {});
    void clear();
    void withdrawOffers();
    /// Those on show, the oldest first.
    QStringList messages(Tone tone) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Banner;

    void dismiss(Banner* banner);
    void place();

    std::vector<Banner*> banners_;
};

} // namespace lutra
