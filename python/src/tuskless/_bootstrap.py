"""What a worker runs first. It is sent as text, and must work in any Python 3, to say what is wrong."""

import sys

# A json.py in the current directory must not take the place of the standard one.
sys.path[:] = filter(None, sys.path)

import io
import json
import os
import pickle
import select
import signal
import threading
import time


def end_with_engine() -> None:
    hangup = select.poll()
    hangup.register(3, select.POLLHUP)
    while not any(event & ~select.POLLIN for _, event in hangup.poll()):
        pass
    time.sleep(1)  # an idle worker exits by itself
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    requests, replies = open(3, "rb"), open(4, "wb")  # noqa: SIM115
    os.set_inheritable(3, False)
    os.set_inheritable(4, False)
    threading.Thread(target=end_with_engine, daemon=True).start()
    setup = pickle.loads(requests.read(int.from_bytes(requests.read(5)[1:], "little")))

    ours = "{} {}.{}".format(sys.implementation.name, *sys.version_info)
    if ours != setup["python"]:
        text = "{} on {} is {}, but the job was made by {}: name the same version with python="
        text = text.format(sys.executable, os.uname().nodename, ours, setup["python"])
        data = json.dumps({"Traceback": text, "Record": -1}).encode()
        replies.write(b"X" + len(data).to_bytes(4, "little") + data)
        replies.close()
        return

    sys.argv, folder = setup["argv"], os.path.abspath(os.environ.pop("TUSKLESS_MODULES"))
    if setup["modules"]:
        import atexit
        import shutil
        import zipfile

        os.makedirs(folder, 0o700)
        atexit.register(shutil.rmtree, folder, True)  # for when the engine has been killed
        zipfile.ZipFile(io.BytesIO(setup["modules"])).extractall(folder)
        sys.path.insert(0, folder)
    else:
        sys.path[:] = setup["path"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")

    from tuskless._worker import Worker

    Worker(requests, replies).serve(setup["functions"], setup["versions"])


if __name__ == "__main__":
    main()
