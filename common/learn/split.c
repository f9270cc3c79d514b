#include "common/learn/split.h"

#include <math.h>
#include <stdbool.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"

static const double WITHHELD_PART = 0.2, TEST_PART = 0.4;

/* Takes exactly `wanted` of the `left` items that it is asked about in turn. */
struct draw {
    size_t left, wanted;
};

static bool is_drawn(struct draw *draw, struct random *random)
{
    bool drawn = random_below(random, draw->left--) < draw->wanted;
    draw->wanted -= drawn;
    return drawn;
}

void split_rows(const uint32_t *labels, size_t count, size_t classes, struct random random,
                enum side *sides)
{
    AUTO_FREE struct draw *rows = xcalloc(classes, sizeof *rows);
    AUTO_FREE bool *withheld = xcalloc(classes, sizeof *withheld);
    struct draw of_classes = {0};
    for (size_t i = 0; i < count; i++)
        of_classes.left += rows[labels[i]].left++ == 0;
    of_classes.wanted = (size_t)lround(WITHHELD_PART * (double)of_classes.left);
    for (size_t c = 0; c < classes; c++) {
        withheld[c] = rows[c].left && is_drawn(&of_classes, &random);
        rows[c].wanted = (size_t)lround(TEST_PART * (double)rows[c].left);
    }
    for (size_t i = 0; i < count; i++) {
        bool tested = is_drawn(&rows[labels[i]], &random);
        sides[i] = withheld[labels[i]] ? WITHHELD : tested ? TEST : TRAIN;
    }
}
