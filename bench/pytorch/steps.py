"""Training and inference steps in each of the peer's modes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from batches import Batch, Case
from katana import Katana
from torch import Tensor

MODES = ["eager", "compile", "graphs", "compile-graphs"]

# tanh by way of exp is about three times as fast as the library's.
CPU_COMPILER = {"cpp.use_decompose_tanh": True}

Step = Callable[[], Tensor]


@dataclass
class Setting:
    device: str
    precision: str
    mode: str


class Runner:
    """A model and its optimiser."""

    def __init__(self, case: Case, setting: Setting, dropout: float) -> None:
        self.setting = setting
        self.captures = setting.mode.endswith("graphs")
        self.clip = case.options["clip"]
        self.model = Katana(case, dropout).to(setting.device)
        self.parameters = list(self.model.parameters())
        self.adam = torch.optim.Adam(
            self.parameters, case.options["lr"], fused=True, capturable=self.captures
        )
        if setting.mode.startswith("compile"):
            self.compile()

    def compile(self) -> None:
        if self.setting.device == "cuda":
            # Sizes 0 and 1 each get code of their own, and additions are that rare.
            torch._dynamo.config.recompile_limit = 64
            self.model.compile(dynamic=True)
            return
        # These hold nearly all of a CPU's work. Their code is shared by the
        # layers, and by models of any vocabulary.
        for module in [*self.model.encoder.layers, self.model.decoder.location.pointer]:
            module.compile(dynamic=True, fullgraph=True, options=CPU_COMPILER)

    def loss(self, batch: Batch) -> Tensor:
        with torch.autocast(
            self.setting.device,
            torch.bfloat16,
            enabled=self.setting.precision == "bf16",
            cache_enabled=not self.captures,
        ):
            return self.model(batch)

    def train(self, batch: Batch) -> Tensor:
        """Returns the loss and the gradient's norm before clipping."""
        self.adam.zero_grad()
        loss = self.loss(batch)
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, self.clip, foreach=True)
        self.adam.step()
        return torch.stack([loss.detach(), norm])

    def infer(self, batch: Batch) -> Tensor:
        with torch.no_grad():
            return self.loss(batch)

    def steps(self, batches: list[Batch], inference: bool) -> list[Step]:
        """Returns one step for each batch, and leaves the model as it was."""
        self.model.train(not inference)
        run = self.infer if inference else self.train
        steps: list[Step] = [partial(run, batch) for batch in batches]
        return self.capture(steps) if self.captures else steps

    def capture(self, steps: list[Step]) -> list[Step]:
        """Gives every batch a CUDA graph of its own, which spares it padding."""
        weights = {name: t.clone() for name, t in self.model.state_dict().items()}
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for step in steps:
                step()
        torch.cuda.current_stream().wait_stream(stream)

        def replay(graph: torch.cuda.CUDAGraph, result: Tensor, _: Step) -> Tensor:
            graph.replay()
            return result

        pool = torch.cuda.graph_pool_handle()
        replays: list[Step] = []
        for step in steps:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool=pool, stream=stream):
                result = step()
            # Holding the step keeps alive the batch that the graph reads.
            replays.append(partial(replay, graph, result, step))
        self.model.load_state_dict(weights)
        for state in self.adam.state.values():
            for tensor in state.values():
                tensor.zero_()
        return replays
