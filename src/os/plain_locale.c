#include "os/plain_locale.h"

#include <locale.h>

bool kiln_plain_locale_enter(PlainLocale *locale) {
    locale->own = newlocale(LC_ALL_MASK, "C", NULL);
    locale->previous = locale->own ? uselocale(locale->own) : NULL;
    return locale->own;
}

void kiln_plain_locale_leave(const PlainLocale *locale) {
    uselocale(locale->previous);
    freelocale(locale->own);
}
