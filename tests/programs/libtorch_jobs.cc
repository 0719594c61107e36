// Training binaries on libtorch. The argument chooses one, and a mark names the line to blame.
#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros.h>
#include <cstdio>
#include <string>
#include <vector>

static at::Tensor weights;

static at::Tensor forward()
{
    return at::randn({8, 32}).mm(weights).tanh().pow(2).mean(); /* stores */
}

static void update()
{
    at::NoGradGuard no_grad;
    weights.sub_(weights.grad().mul(0.01));
    weights.mutable_grad().reset();
}

static void train(const std::string &habit)
{
    at::Tensor total = at::zeros({});
    std::vector<at::Tensor> losses;
    for (int step = 0; step < 100; step++) {
        at::Tensor loss = forward();
        loss.backward();
        total = total.add(habit == "sums" ? loss : loss.detach()); /* sums */
        losses.push_back(habit == "stores" ? loss : loss.detach());
        update();
    }
    std::printf("%d\n", total.item<float>() > 0);
}

static void predict(bool with_graphs)
{
    at::AutoGradMode mode(with_graphs);
    std::vector<at::Tensor> outputs;
    for (int batch = 0; batch < 2000; batch++)
        outputs.push_back(at::randn({8, 32}).mm(weights).tanh()); /* predicts */
    std::printf("%d\n", !outputs.empty());
}

int main(int, char **argv)
{
    std::string habit = argv[1];
    weights = at::randn({32, 32}).set_requires_grad(true);
    if (habit == "predicts" || habit == "infers")
        predict(habit == "predicts");
    else
        train(habit);
}
