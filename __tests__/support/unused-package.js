// Stands in for archiver. cdktf loads it in every test file, for a kind of asset that Lakewright does not use.
