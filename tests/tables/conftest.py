import pytest


@pytest.fixture
def save(tmp_path):
    def write(content):
        data = content.encode() if isinstance(content, str) else content
        path = tmp_path / ("table.xlsx" if data.startswith(b"PK") else "table.csv")
        path.write_bytes(data)
        return path

    return write
