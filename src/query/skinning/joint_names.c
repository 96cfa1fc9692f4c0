#include "query/skinning/joint_names.h"

#include "base/text.h"

#include <string.h>

enum {
    LONGEST_WORD = 24
};

static bool is_upper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

// Bytes beyond ASCII count as lower-case letters.
static bool is_lower(char letter) {
    return (letter >= 'a' && letter <= 'z') || (uint8_t)letter >= 0x80;
}

// Words end at punctuation, digits and changes of case: "IKLeftToe_01" is ik, left, toe. Writes the next one in lower
// case between spaces, and returns where it ends, or NULL.
static const char *next_word(const char *text, char word[LONGEST_WORD + 3]) {
    while (*text && !is_upper(*text) && !is_lower(*text)) {
        text++;
    }
    if (!*text) {
        return NULL;
    }
    size_t length = 1;
    const bool in_capitals = is_upper(text[0]) && is_upper(text[1]);
    while (in_capitals ? is_upper(text[length]) && !is_lower(text[length + 1]) : is_lower(text[length])) {
        length++;
    }
    size_t at = 0;
    word[at++] = ' ';
    for (size_t i = 0; i < KILN_MIN(length, LONGEST_WORD); i++) {
        word[at++] = kiln_lower(text[i]);
    }
    word[at++] = ' ';
    word[at] = '\0';
    return text + length;
}

static const char DIGITS[] = " finger fingers thumb pinky pinkie toe toes toebase metacarpal ";
// These mean a digit only on a side or a hand, among words that say nothing else: SpineMiddle, NoseRing and the Mid of
// a rope are not fingers.
static const char PERHAPS_DIGITS[] = " index middle mid ring little palm ball digit ";
static const char SIDES[] = " l r left right hand ";
static const char NEUTRAL[] = " f def org mch b bn bip j jnt joint bone cc base mixamorig leaf end tip "
                              "nub proximal intermediate distal ";
static const char TWISTS[] = " twist roll ";
static const char ENDS[] = " end leaf tip nub ";
static const char LIMBS[] = " arm forearm thigh shin ";

static const char HEADS[] = " head skull face jaw eye eyes eyeball eyelid ";
static const char HANDS[] = " hand hands wrist finger fingers thumb pinky pinkie ";

static const char *without_prefixes(const char *name) {
    name = name ? name : "";
    for (const char *prefix; (prefix = strpbrk(name, ":|"));) {
        name = prefix + 1;
    }
    return name;
}

BodyPart kiln_body_part(const char *name) {
    char word[LONGEST_WORD + 3];
    for (const char *at = without_prefixes(name); (at = next_word(at, word));) {
        if (strstr(HEADS, word) || strstr(HANDS, word)) {
            return strstr(HEADS, word) ? BODY_HEAD : BODY_HAND;
        }
    }
    return BODY_OTHER;
}

JointRole kiln_joint_role(const char *name) {
    name = without_prefixes(name);
    bool digit = false, perhaps_digit = false, says_more = false, side = false, twist = false, end = false,
         limb = false;
    char word[LONGEST_WORD + 3];
    for (const char *at = name; (at = next_word(at, word));) {
        digit |= strstr(DIGITS, word) != NULL;
        perhaps_digit |= strstr(PERHAPS_DIGITS, word) != NULL;
        says_more |= !strstr(PERHAPS_DIGITS, word) && !strstr(SIDES, word) && !strstr(NEUTRAL, word);
        side |= strstr(SIDES, word) != NULL;
        twist |= strstr(TWISTS, word) != NULL;
        end |= strstr(ENDS, word) != NULL;
        limb |= strstr(LIMBS, word) != NULL;
    }
    // Rigify numbers the further segments of a limb, which carry its twist.
    twist |= limb && kiln_glob_matches("DEF-*.[LR].00[1-9]", name);
    digit |= perhaps_digit && side && !says_more;
    return digit ? JOINT_DIGIT : twist ? JOINT_TWIST : end ? JOINT_END : JOINT_UNKNOWN;
}
