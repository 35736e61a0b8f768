from tests.promises.crowd import crowd


def test_a_crowd_on_every_interface_loses_no_write_and_no_save(cli, root):
    assert crowd(root, processes=5, writes_each=4)["acknowledged"] == 20
