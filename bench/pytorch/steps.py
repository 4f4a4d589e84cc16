"""Training and inference steps in each of the peer's modes."""

import ctypes
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch._functorch.config
import torch._inductor.config
from baselines import BaselineCase
from coconut import Coconut
from common import Case
from sequencer import Sequencer
from tanto import Tanto, TantoCase
from torch import Tensor, nn
from translation import LineCase, Translator
from tufano import Tufano

# Each model's case and module. Those of the translation models, and katana's, are not listed.
PEERS: dict[str, tuple[Any, Any]] = {
    "tanto": (TantoCase, Tanto),
    "tufano": (BaselineCase, Tufano),
    "sequencer": (BaselineCase, Sequencer),
    "coconut": (BaselineCase, Coconut),
}
TRANSLATION = (LineCase, Translator)

MODES = ["eager", "compile", "graphs", "compile-graphs", "autotune-graphs"]

GPU_COMPILER = {"assert_indirect_indexing": False}
GPU_TUNING = {"max_autotune": True, "coordinate_descent_tuning": True}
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
    static: bool = False  # compile the whole model for one batch's shapes


def report(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


def compilations() -> int:
    return int(torch._dynamo.utils.counters["stats"]["unique_graphs"])


def use_device(device: str) -> None:
    if device != "cuda":
        return
    if not torch.cuda.is_available():
        sys.exit("this PyTorch cannot use CUDA; install pytorch-gpu from conda-forge")
    # The default stream cannot be captured, and autograd remembers the stream of earlier steps.
    torch.cuda.set_stream(torch.cuda.Stream())
    # Attention must fail, and not fall back to storing its scores.
    torch.backends.cuda.enable_math_sdp(False)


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


def open_case(folder: Path, form: str) -> Case:
    model = json.loads((folder / "case.json").read_text())["options"]["model"]
    if model != "katana":
        case: Case = PEERS.get(model, TRANSLATION)[0](folder, form)
        return case
    from batches import GraphCase  # PyTorch Geometric takes seconds to load

    return GraphCase(folder, form)


def new_model(case: Any, dropout: float) -> nn.Module:
    if case.options["model"] != "katana":
        return PEERS.get(case.options["model"], TRANSLATION)[1](case, dropout)
    from katana import Katana

    return Katana(case, dropout)


class Runner:
    """A model and its optimiser."""

    def __init__(self, case: Case, setting: Setting, dropout: float) -> None:
        self.setting = setting
        self.warm = False
        self.captures = setting.mode.endswith("graphs")
        self.clip = case.options["clip"]
        self.model = new_model(case, dropout).to(setting.device)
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
            capturable=setting.device == "cuda",
        )
        if setting.mode not in ("eager", "graphs"):
            self.compile()

    def compile(self) -> None:
        # Sizes 0 and 1, and long sums, each get code of their own.
        torch._dynamo.config.recompile_limit = 64
        if self.setting.device == "cpu":
            vectorise_compiled_code()
        whole = getattr(self.model, "compiles_whole", True)
        if whole and (self.setting.static or self.setting.device == "cuda"):
            # Else the forward pass's memory is held while the backward pass compiles.
            torch._functorch.config.force_non_lazy_backward_lowering = True
            tuning = GPU_TUNING if self.setting.mode.startswith("autotune") else {}
            self.model.compile(
                dynamic=not self.setting.static,
                fullgraph=True,
                options=GPU_COMPILER | tuning,
            )
            return
        for module in self.model.heavy_modules():
            module.compile(dynamic=True, fullgraph=True, options=CPU_COMPILER)

    def loss(self, batch: Any) -> Tensor:
        with torch.autocast(
            self.setting.device,
            torch.bfloat16,
            enabled=self.setting.precision == "bf16",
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
        for step in steps:
            step()

        def replay(graph: torch.cuda.CUDAGraph, result: Tensor, _: Step) -> Tensor:
            graph.replay()
            return result

        pool = torch.cuda.graph_pool_handle()
        replays: list[Step] = []
        for step in steps:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool=pool, stream=torch.cuda.current_stream()):
                result = step()
            # Holding the step keeps alive the batch that the graph reads.
            replays.append(partial(replay, graph, result, step))
        for name, tensor in self.model.state_dict().items():
            tensor.copy_(weights[name])
        for state in self.adam.state.values():
            for tensor in state.values():
                tensor.zero_()
        return replays
