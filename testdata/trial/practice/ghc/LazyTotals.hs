-- Planted: four workers under steady load update totals lazily, so thunks pile up.
import Control.Exception (evaluate)
import Data.IORef
import Work

main :: IO ()
main = do
  totals <- replicateM 4 (newIORef (0 :: Integer))
  together (zipWith worker [1 ..] totals)
  mapM_ (readIORef >=> void . evaluate . Just) totals
  where
    worker w total = do
      label ("ingest-" ++ show w)
      forM_ [1 .. 300] $ \n -> do
        request "sample" (w * 1000 + n) $ do
          crunch 4
          forM_ [1 .. 2000] $ \i -> modifyIORef total (+ i)
        sleep 8
