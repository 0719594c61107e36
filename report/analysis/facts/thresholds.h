/* Every number that a verdict depends on. The rules that use them are in docs/reference/. */
#ifndef REPORT_ANALYSIS_FACTS_THRESHOLDS_H
#define REPORT_ANALYSIS_FACTS_THRESHOLDS_H

enum {
    /* Twice may be a train and an eval mode. A third time, with nothing gained, is a loop. */
    FEW_REPEATS = 3,

    /* Stages may each close their session and restore a checkpoint, but there are two or three. */
    FEW_RESTARTS = 4,

    /* Programs have fewer stages than this, even where each serves many runs. */
    ENOUGH_REPEATS = 10,

    /* A job that has not ended well might yet have settled. This outlasts sixteen towers. */
    ENOUGH_REPEATS_SO_FAR = 20,

    /* More shapes than a model has layers of different sizes, or than anyone pads to. */
    MANY_BUILDS = 20,

    /* No set-up has so many steps of one kind. By now the cost is real even if it stops. */
    VERY_MANY_REPEATS = 64,

    /* Visiting each of a model's variables or layers adds less than the model, or a little more. A
     * long sweep that multiplies the graph by this much is over its data. */
    SWEEP_GROWTH_FACTOR = 4,

    /* No stage needs this much new constant data, however many runs it serves. */
    MUCH_DATA_PER_REPEAT = 1000 * 1000,

    /* A steady loop has half its repeats in the second half of its time, and one that settles has
     * none. One in four lies between, and admits one in three. */
    SECOND_HALF_ONE_IN = 4,

    /* The runs after a loop that evaluate, save and print do not mean that it settled. */
    CLOSING_RUNS = 5,

    /* A save takes a run or two, and a one-off evaluation a few. A stage serves dozens. */
    BARELY_USED_RUNS = 5,

    /* A running sum of losses is often printed and reset every ten steps. An epoch is longer. */
    SHORTEST_EPOCH = 12,

    /* A program may keep its first, best and worst loss. It has no use for this many. */
    MANY_KEPT_LOSSES = 6,

    /* Folds, members of an ensemble, experts or heads. More are made by a loop over data. */
    MOST_MODELS = 256,

    /* With no backward pass to go by: more than the samples or views that one prediction averages.
     */
    MANY_BATCHES = 20,

    /* A list that is still filling may be a window, and those hold up to a hundred or so. */
    LONGEST_WINDOW = 128,

    /* A backward pass may be about to come for a rollout or a sequence. Few have over a thousand
     * steps, and a job is seldom killed in the middle of its first. */
    LONGEST_ROLLOUT = 1024,
    LONGEST_KILLED_ROLLOUT = 256,

    /* With this much saved for backward, a job cannot afford to wait for those counts. */
    MUCH_SAVED_DATA = 1000 * 1000 * 1000,

    /* Each open session has its own threads and its own copy of the variables. */
    MANY_OPEN_SESSIONS = 10,

    /* Below this many runs, their overhead adds up to a fraction of a second at most. */
    MANY_RUNS = 1000,

    /* Such a plan does microseconds of arithmetic, which is no more than it costs to ask for it. */
    SMALL_PLAN_NODES = 256,
    SMALL_PLAN_BYTES = 64 * 1024,

    /* Ranks that work together overlap in time. This allows for their hosts' clocks, and for ranks
     * that never meet. */
    SECONDS_BETWEEN_JOBS = 30,
};

#endif
