import asyncio
from concurrent.futures import ThreadPoolExecutor


def run_async(coroutine):
    """In a thread, since Playwright may have left a loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()
