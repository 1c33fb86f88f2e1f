-- Planted: timers with no labels all watch one ticking TVar, and wake at each tick only to retry.
import Control.Concurrent.STM
import Work

main :: IO ()
main = do
  clock <- newTVarIO (0 :: Int)
  let timer n = forM_ [1 .. 3] $ \lap -> atomically (readTVar clock >>= check . (>= lap * 300 - n `mod` 50))
      ticker = replicateM_ 900 (atomically (modifyTVar' clock (+ 1)) >> threadDelay 500)
  together (ticker : map timer [1 .. 500])
