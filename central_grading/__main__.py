"""`eyecamp-central`."""

from importlib.util import find_spec


def main() -> None:
    if not all(map(find_spec, ("django", "axes", "gunicorn"))):
        raise SystemExit("Error: The centre needs its extra. In a clone: pip install '.[central]'")
    from central_grading.commands.main import run

    run()


if __name__ == "__main__":
    main()
