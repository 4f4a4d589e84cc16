"""Training and inference steps in each of the peer's modes."""

import ctypes
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch._inductor.config
from batches import GraphCase
from common import Case
from katana import Katana
from torch import Tensor
from translation import LineCase, Translator

MODES = ["eager", "compile", "graphs", "compile-graphs"]

CPU_COMPILER = {
    "cpp.use_decompose_tanh": True,  # by way of exp, which is faster
    "cpp.enable_floating_point_contract_flag": "fast",
}

Step = Callable[[], Tensor]


@dataclass
class Setting:
    device: str
    precision: str
    mode: str


def vectorise_compiled_code() -> None:
    """conda-forge's PyTorch keeps SLEEF in a library that compiled kernels do not link.

    The compiler's probe for SIMD then fails, and it silently writes scalar code.
    """
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    for library in Path(sys.prefix, "lib").glob("libsleef.so"):
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        os.environ["LD_PRELOAD"] = str(library)  # the probe is another process
    if not pick_vec_isa():
        sys.exit(
            "torch.compile cannot build SIMD code here, which would be unfair to it"
        )


def open_case(folder: Path) -> Case:
    return (LineCase if (folder / "batches.json").exists() else GraphCase)(folder)


class Runner:
    """A model and its optimiser."""

    def __init__(self, case: Case, setting: Setting, dropout: float) -> None:
        self.setting = setting
        self.warm = False
        self.captures = setting.mode.endswith("graphs")
        self.clip = case.options["clip"]
        self.model = (
            Katana(case, dropout)
            if isinstance(case, GraphCase)
            else Translator(case, dropout)
        ).to(setting.device)
        self.parameters = list(self.model.parameters())
        named = list(self.model.named_parameters())
        decay = case.options["weight-decay"]
        self.adam = torch.optim.AdamW(
            [
                {
                    "params": [p for name, p in named if name.endswith(kind)],
                    "weight_decay": decay if kind == "weight" else 0,
                }
                for kind in (("weight", "bias") if decay else ("",))
            ],
            case.options["lr"],
            fused=True,
            capturable=self.captures,
        )
        if setting.mode.startswith("compile"):
            self.compile()

    def compile(self) -> None:
        # Sizes 0 and 1, and long sums, each get code of their own.
        torch._dynamo.config.recompile_limit = 64
        # A pool of compilers would still be starting up while the first steps are timed.
        torch._inductor.config.compile_threads = 1
        if self.setting.device == "cuda":
            self.model.compile(dynamic=True)
            return
        vectorise_compiled_code()
        for module in self.model.heavy_modules():
            module.compile(dynamic=True, fullgraph=True, options=CPU_COMPILER)

    def loss(self, batch: Any) -> Tensor:
        with torch.autocast(
            self.setting.device,
            torch.bfloat16,
            enabled=self.setting.precision == "bf16",
            cache_enabled=not self.captures,
        ):
            return self.model(batch)

    def train(self, batch: Any) -> Tensor:
        """Returns the loss and the gradient's norm before clipping."""
        self.adam.zero_grad()
        loss = self.loss(batch)
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, self.clip, foreach=True)
        self.adam.step()
        return torch.stack([loss.detach(), norm])

    def infer(self, batch: Any) -> Tensor:
        with torch.no_grad():
            return self.loss(batch)

    def steps(self, batches: list[Any], inference: bool) -> list[Step]:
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
