-- Planted: callers wait for their replies in one shared map, so each reply wakes them all.
import Control.Concurrent.STM
import qualified Data.IntSet as Set
import Work

main :: IO ()
main = do
  replies <- newTVarIO Set.empty
  calls <- newChan
  _ <- forkIO $ do
    label "dispatcher"
    forever $ do
      n <- readChan calls
      crunch 1
      atomically (modifyTVar' replies (Set.insert n))
      yield
  let caller n = do
        label ("rpc.caller." ++ show n)
        forM_ [n * 100 .. n * 100 + 59] $ \call -> do
          writeChan calls call
          atomically (readTVar replies >>= check . Set.member call)
  together (map caller [1 .. 64])
  sleep 1200
