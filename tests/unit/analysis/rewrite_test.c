/* The user's line, rewritten to store no graph. A line that is not understood is left alone. */
#include "report/analysis/tensors/rewrite.h"
#include "tests/unit/unit.h"

static const struct rewrite_case {
    const char *source;
    const char *forms;
    const char *rewritten;
    bool is_chain, also_stores_others;
} cases[] = {
    {"    xs.append(loss)  # for (the plot", "n", .rewritten = "xs.append(loss.item())"},
    {"xs.append(a + b)", "t", .rewritten = "xs.append((a + b).detach())"},
    {"xs['a, b#'].append(f(a, b=1)[0])", "v",
     .rewritten = "xs['a, b#'].append(f(a, b=1)[0].detach().clone())"},
    {"cache[key] = model(x)", "t", .rewritten = "cache[key] = model(x).detach()"},
    {"xs.append((n, loss, out,))", "(.nt",
     .rewritten = "xs.append((n, loss.item(), out.detach(),))"},
    {"xs.append({'a:': n, 'b': -loss})", "(.n",
     .rewritten = "xs.append({'a:': n, 'b': (-loss).item()})"},
    {"xs.append(Step(s, value=v))", "(tn",
     .rewritten = "xs.append(Step(s.detach(), value=v.item()))"},
    {"xs.append(v)", "n", .rewritten = "xs.append(v.item() if torch.is_tensor(v) else v)",
     .also_stores_others = true},
    {"total += loss * n", "n", .rewritten = "total += (loss * n).item()", .is_chain = true},
    {"self.t = self.t + loss", "n", .rewritten = "self.t = self.t + loss.item()", .is_chain = true},
    {"t = t2 + loss", "n", .rewritten = "t = (t2 + loss).detach()", .is_chain = true},
    {"t = 0.9 * t + 0.1 * loss", "n", .rewritten = "t = (0.9 * t + 0.1 * loss).detach()",
     .is_chain = true},
    {"xs += [loss]", "n", .rewritten = NULL},
    {"xs = xs + [loss]", "n", .rewritten = NULL},
    {"xs.append(record)", "(.n", .rewritten = NULL},
    {"xs.append(pair(a, b))", "(nn", .rewritten = NULL},
    {"xs.append([t for t in ts])", "(t", .rewritten = NULL},
    {"xs.append((a, b))", "(ntt", .rewritten = NULL},
    {"xs.append(Record(loss))", "o", .rewritten = NULL},
    {"xs.extend(outputs)", "t", .rewritten = NULL},
    {"xs.append({", "(n", .rewritten = NULL},
    {"if keep: xs.append(loss)", "n", .rewritten = NULL},
    {"out, state = cell(x, state)", "t", .rewritten = NULL, .is_chain = true},
    {"t *= loss", "n", .rewritten = NULL, .is_chain = true},
    {"a == b", "n", .rewritten = NULL, .is_chain = true},
    {"", "n", .rewritten = NULL},
    {NULL, "n", .rewritten = NULL},
};

TEST_EACH(a_line_is_rewritten_or_left_alone, cases)
{
    const struct rewrite_case *given = &cases[_i];
    pool memory = {0};
    store_line line = {given->source, given->forms, true, given->is_chain,
                       given->also_stores_others};
    ck_assert_pstr_eq(rewrite_store(&line, &memory), given->rewritten);
    pool_free(&memory);
}
