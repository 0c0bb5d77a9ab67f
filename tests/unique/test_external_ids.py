from tests.unique.test_sdk_elicitations import create


def test_an_external_id_merges_only_the_same_question(world, who):
    def asked(**fields):
        return create(who, externalElicitationId="one", **{"metadata": {"db": "cache"}, **fields})["id"]

    first = asked()
    assert asked(metadata={"db": "cache", "_uniqueSdkPlaceholderStepId": "another"}) == first
    assert len({first, asked(toolName="drop"), asked(metadata={"db": "prod"})}) == 3
