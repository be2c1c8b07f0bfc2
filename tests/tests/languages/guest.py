"""A server half in Python. It does nothing in most ticks, and a long sum in one."""

from wit_world import exports
from wit_world.imports import log, map_api, types

SUMMING_TICK = 70
NUMBERS = 100_000


async def never_called(*_: object) -> None:
    raise NotImplementedError


class ServerApi(exports.ServerApi):
    async def init(self) -> None:
        log.log(log.Level.INFO, f"spawn points: {len(await map_api.spawn_points())}")

    async def on_tick(self, ctx: types.Context, dt: float) -> None:
        if ctx.now == SUMMING_TICK:
            total = 0
            for number in range(NUMBERS):
                total += number
            log.log(log.Level.INFO, f"the sum is {total}")


for hook in ServerApi.__abstractmethods__:
    setattr(ServerApi, hook, never_called)
ServerApi.__abstractmethods__ = frozenset()
