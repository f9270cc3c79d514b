#include "agent/enforce/policy.h"

bool job_is_exempt(const struct settings *settings, const struct origin *origin, uid_t uid)
{
    return list_has(&settings->exempt_accounts, origin->account) ||
           list_has_exactly(&settings->exempt_users, origin->user) ||
           list_has_exactly(&settings->exempt_users, path_of("%u", uid).text);
}

struct decision policy_decide(const struct settings *settings, bool settings_are_good,
                              const struct origin *origin, const struct verdict *verdict)
{
    const int policies[FLAG_COUNT] = {
        [FLAG_MINER] = settings->on_miner,       [FLAG_CRACKER] = settings->on_cracker,
        [FLAG_SUSPECT] = settings->on_suspect,   [FLAG_PACKED] = settings->on_packed,
        [FLAG_FILELESS] = settings->on_fileless, [FLAG_HASHING] = settings->on_hashing,
    };
    struct decision decision = {POLICY_RECORD, FLAG_COUNT};
    for (enum flag flag = 0; flag < FLAG_COUNT && decision.policy == POLICY_RECORD; flag++)
        if (verdict_flags(verdict) & FLAG_BIT(flag))
            decision = (struct decision){(enum policy)policies[flag], flag};
    bool is_sure = verdict->confidence >= settings->stop_confidence && settings_are_good &&
                   (origin->account[0] || !settings->exempt_accounts.text[0]) &&
                   (origin->user[0] || !settings->exempt_users.text[0]);
    if (decision.policy == POLICY_STOP && !is_sure)
        decision.policy = POLICY_ALERT;
    return decision;
}
