"""Everything that examines one image. Installed as `secondlook`, so imports in here are relative."""
