/* Digests as text. This stands apart so that root's programs link no ELF reader. */
#include <string.h>

#include "common/fingerprint/digests.h"

const char *const SSDEEP_NAMES[SSDEEP_KINDS] = {"bytes", "strings", "symbols"};

void digests_to_json(const struct digests *digests, json_object *object)
{
    json_set_text(object, "sha256", digests->sha256);
    json_object *ssdeep = json_add_object(object, "ssdeep");
    for (int kind = 0; kind < SSDEEP_KINDS; kind++)
        json_set_text(ssdeep, SSDEEP_NAMES[kind], digests->ssdeep[kind]);
}

bool digests_are_sound(const struct digests *digests)
{
    bool sound = memchr(digests->sha256, 0, SHA256_TEXT_SIZE);
    for (int kind = 0; kind < SSDEEP_KINDS; kind++)
        sound &= memchr(digests->ssdeep[kind], 0, SSDEEP_SIZE) != NULL;
    return sound;
}
